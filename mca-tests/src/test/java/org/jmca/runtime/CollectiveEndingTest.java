package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jmca.shmem.Op;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** How collectives end when a member leaves half way, or many end at once. */
@Test(timeOut = 120_000)
public class CollectiveEndingTest {
    @DataProvider
    Object[] blockingAndAsync() {
        return new Object[] {false, true};
    }

    @Test(dataProvider = "blockingAndAsync")
    public void membersThatWaitForDataLearnThatCloseHasEndedAPeersPart(boolean async) {
        CountDownLatch woken = new CountDownLatch(1);
        Outcome outcome = TestJob.of(2).timeout(Duration.ofSeconds(20)).attempt(shmem -> {
            Team world = shmem.world();
            Span<long[]> data = Span.of(new long[100_000]);
            if (shmem.myPe() == 0) {
                Thread member = Thread.ofPlatform().start(() -> {
                    var _ = catchThrowable(() -> world.allReduce(data, data, Op.SUM));
                    woken.countDown();
                });
                while (member.getState() != Thread.State.TIMED_WAITING) {
                    Thread.sleep(1);
                }
            } else {
                woken.await();
                if (async) {
                    world.allReduceAsync(data, data, Op.SUM).join();
                } else {
                    world.allReduce(data, data, Op.SUM);
                }
            }
        });

        assertThat(outcome.thrownBy(0).orElseThrow())
                .isInstanceOf(ShmemException.class)
                .hasMessageContainingAll("allReduce(100000 longs, SUM)", "PE 0 called close()");
    }

    public void aBurstOfEndingsCompletesFuturesInOrderThoughACallbackBlocks() {
        TestJob.of(2).run(shmem -> {
            CountDownLatch lastDone = new CountDownLatch(1);
            List<CompletableFuture<Void>> futures = new ArrayList<>();
            if (shmem.myPe() == 1) {
                shmem.receive(0);
            }
            for (int i = 0; i < 50; i++) {
                futures.add(shmem.world().syncAsync());
            }
            if (shmem.myPe() == 0) {
                var _ = futures.getFirst()
                        .thenRun(() ->
                                assertThat(catchThrowable(lastDone::await)).isNull());
                shmem.send(1, new byte[0]);
            }

            futures.getLast().join();

            assertThat(futures).allMatch(CompletableFuture::isDone);
            lastDone.countDown();
        });
    }
}
