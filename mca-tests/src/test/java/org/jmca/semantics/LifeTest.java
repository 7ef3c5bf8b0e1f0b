package org.jmca.semantics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricLock;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.semantics.Semantics;
import org.testng.annotations.Test;

/** What {@link Semantics} cannot check from inside a job that goes on: its end. */
public class LifeTest {
    @Test
    public void closeWakesWaitersAndEndsAllUse() {
        TestJob.of(3).hosts(2).run(shmem -> {
            LongArray array = shmem.allocateLongs(1);
            RemoteLongs remote = array.on((shmem.myPe() + 1) % 3);
            List<FutureTask<?>> waits = List.of(
                    new FutureTask<>(shmem::receiveAny), new FutureTask<>(() -> array.await(0, now -> now != 0)));
            waits.forEach(Thread::startVirtualThread);
            shmem.barrier();
            shmem.close();
            shmem.close();
            waits.forEach(wait -> assertThatThrownBy(wait::get).hasCauseInstanceOf(IllegalStateException.class));
            List<ThrowingCallable> uses = List.of(
                    shmem::barrier,
                    shmem::fence,
                    () -> shmem.allocateInts(1),
                    () -> shmem.send(0, new byte[1]),
                    () -> shmem.world().allReduce(1, Op.SUM),
                    () -> shmem.world().syncAsync().join(),
                    () -> array.get(0),
                    () -> remote.put(0, 1),
                    () -> remote.getAndAdd(0, 1),
                    () -> remote.get(0, Span.of(new long[1])));
            uses.forEach(use -> assertThatIllegalStateException().isThrownBy(use));
        });
    }

    @Test
    public void abortFailsEveryKindOfWait() {
        TestJob.of(3).hosts(2).run(shmem -> {
            LongArray array = shmem.allocateLongs(1);
            SymmetricLock lock = shmem.allocateLock();
            if (shmem.myPe() == 1) {
                lock.lock();
            }
            shmem.barrier();
            if (shmem.myPe() == 1) {
                array.await(0, now -> now == 2);
                shmem.abort(new IllegalStateException("out of coffee"));
                return;
            }
            List<FutureTask<?>> waits = new ArrayList<>();
            for (Runnable wait : List.<Runnable>of(
                    shmem.world()::sync, () -> shmem.receive(1), () -> array.await(0, now -> now < 0), lock::lock)) {
                waits.add(new FutureTask<>(wait, 0));
            }
            array.on(1).add(0, 1);
            waits.forEach(Thread::startVirtualThread);
            for (FutureTask<?> wait : waits) {
                assertThatThrownBy(wait::get)
                        .cause()
                        .hasMessageContaining("out of coffee")
                        .isInstanceOfSatisfying(
                                PeerFailedException.class,
                                e -> assertThat(e.pe()).isEqualTo(1));
            }
        });
    }

    @Test
    public void aMismatchThatNobodyCatchesEndsTheJobWithBothCalls() {
        var outcome = TestJob.of(3)
                .attemptMain(_ -> Shmem.run(shmem -> {
                    if (shmem.myPe() == 2) {
                        shmem.world().allReduce(1, Op.SUM);
                    }
                    shmem.barrier();
                }));
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(String.join("\n", outcome.reports())).contains("allReduce", "sync", "PE 2");
    }
}
