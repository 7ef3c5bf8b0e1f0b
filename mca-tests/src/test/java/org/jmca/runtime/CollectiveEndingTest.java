package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.Fabric;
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

    @Test(dataProvider = "blockingAndAsync", timeOut = 120_000)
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

    public void aMissedCollectiveIsFoundHoweverManyTeamsWereClosedSince() {
        Outcome outcome = TestJob.of(3).timeout(Duration.ofSeconds(20)).attempt(shmem -> {
            Team team = shmem.world().split(0, 0);
            Team others = shmem.world().split(Math.min(1, shmem.myPe()), 0);
            team.sync();
            if (shmem.myPe() == 0) {
                team.sync();
            }
            team.close();
            for (int i = 0; i < 300; i++) {
                others.split(0, 0).close();
            }
        });
        assertThat(outcome.thrownBy(0).orElseThrow()).hasMessageContainingAll("mismatched collectives", "close()");
    }

    public void dataThatComesAfterACollectiveHasThrownStaysOutOfItsArray() {
        CountDownLatch woken = new CountDownLatch(1);
        long[] abandoned = new long[1000];
        Outcome outcome = TestJob.of(2)
                .set("btl", "tcp")
                .timeout(Duration.ofSeconds(20))
                .attempt(shmem -> {
                    Team world = shmem.world();
                    if (shmem.myPe() == 0) {
                        Thread member = Thread.ofPlatform().start(() -> {
                            var _ = catchThrowable(() -> world.broadcast(Span.of(abandoned), 1));
                            woken.countDown();
                        });
                        while (member.getState() != Thread.State.TIMED_WAITING) {
                            Thread.sleep(1);
                        }
                    } else {
                        woken.await();
                        world.broadcast(Span.of(LongStream.rangeClosed(1, 1000).toArray()), 1);
                        world.sync();
                    }
                });
        assertThat(outcome.thrownBy(1).orElseThrow()).hasMessageContaining("close()");
        assertThat(abandoned).containsOnly(0);
    }

    public void anAsyncFailureShowsTheLineThatStartedIt() {
        TestJob.of(2).run(shmem -> {
            // Nobody joins the future itself, so another thread finds the mismatch.
            Throwable failure =
                    startMismatched(shmem).handle((_, thrown) -> thrown).join();
            assertThat(failure).isInstanceOf(ShmemException.class);
            assertThat(failure.getStackTrace())
                    .extracting(StackTraceElement::getMethodName)
                    .containsSubsequence("broadcastAsync", "startMismatched");
        });
    }

    public void aDeadMemberEndsEveryKindOfCollective() {
        Span<long[]> one = Span.of(new long[100]);
        Span<long[]> two = Span.of(new long[200]);
        List<Consumer<Team>> calls = List.of(
                team -> team.minAt(0, 0),
                team -> team.reduceScatter(one, two, Op.SUM),
                team -> team.concat(one),
                team -> team.concat(one, 0),
                team -> team.allToAll(two, new long[] {1, 2}),
                team -> team.scatterBlocks(one, null, 1),
                team -> team.allGatherAsync(two, one).join(),
                team -> team.allToAllAsync(Span.of(new long[200]), two).join(),
                team -> team.reduceScatterAsync(one, two, Op.SUM).join());
        Fabric fabric = Fabric.ideal();
        Queue<Throwable> thrown = new ConcurrentLinkedQueue<>();
        TestJob.of(2).hosts(2).fabric(fabric).timeout(Duration.ofSeconds(20)).attempt(shmem -> {
            List<Team> teams =
                    calls.stream().map(_ -> shmem.world().split(0, 0)).toList();
            if (shmem.myPe() == 1) {
                shmem.receive(0);
                return;
            }
            List<Thread> members = IntStream.range(0, calls.size())
                    .mapToObj(i -> Thread.ofPlatform()
                            .start(() ->
                                    thrown.add(catchThrowable(() -> calls.get(i).accept(teams.get(i))))))
                    .toList();
            while (members.stream().anyMatch(member -> member.getState() == Thread.State.RUNNABLE)) {
                Thread.sleep(1);
            }
            fabric.kill(1);
            for (Thread member : members) {
                member.join();
            }
        });
        assertThat(thrown)
                .hasSameSizeAs(calls)
                .allSatisfy(failure -> assertThat(failure).hasMessageContaining("PE 1 failed"));
    }

    private static CompletableFuture<Void> startMismatched(Shmem shmem) {
        return shmem.world().broadcastAsync(Span.of(new long[1]), shmem.myPe());
    }
}
