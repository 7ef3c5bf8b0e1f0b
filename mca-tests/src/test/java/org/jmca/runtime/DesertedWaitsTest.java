package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.jmca.shmem.Message;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.SymmetricLock;
import org.jmca.spi.amo.Atomics;
import org.jmca.support.Wrapper;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** Waits for a PE that is in close. */
@Test(timeOut = 120_000)
public class DesertedWaitsTest {
    @Test(groups = "system", timeOut = 120_000)
    public void messagesOfAClosingPeAreReceivedAndThenItsAbsenceIsNamed() {
        TestJob.of(3)
                .hosts(3)
                .fabric(Fabric.seeded(1))
                .set("spml_ikrit_message_buffer", 4096)
                .run(shmem -> {
                    if (shmem.myPe() != 0) {
                        shmem.send(0, new byte[] {(byte) shmem.myPe()});
                        return;
                    }
                    shmem.send(1, new byte[4096]);
                    assertThatThrownBy(() -> shmem.send(1, new byte[1]))
                            .isInstanceOf(ShmemException.class)
                            .hasMessageContainingAll("waits in send", "PE 1 has called close()");
                    assertThat(shmem.receive(1).payload()).containsExactly(1);
                    assertThatThrownBy(() -> shmem.receive(1))
                            .isInstanceOf(ShmemException.class)
                            .hasMessageContaining("PE 1 has called close()");
                    assertThat(shmem.receiveAny().payload()).containsExactly(2);
                    assertThatThrownBy(shmem::receiveAny).hasMessageContaining("all other PEs have called close()");
                    assertThat(shmem.receiveAny(Duration.ofMillis(100))).isEmpty();

                    FutureTask<Message> listener = new FutureTask<>(shmem::receiveAny);
                    assertThat(Thread.ofPlatform().start(listener).join(Duration.ofMillis(300)))
                            .isFalse();
                    shmem.send(0, new byte[] {3});
                    assertThat(listener.get().payload()).containsExactly(3);

                    Thread.ofPlatform().start(() -> {
                        LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
                        shmem.send(0, new byte[] {4});
                    });
                    assertThat(shmem.receiveAny().payload()).containsExactly(4);
                });
    }

    public void runEndsWithAFailureThatItsProgramHasCaught() {
        Outcome outcome = TestJob.of(2)
                .attemptMain(_ -> Shmem.run(shmem -> {
                    if (shmem.myPe() == 1) {
                        shmem.abort(new IllegalStateException("no input"));
                    } else {
                        assertThatThrownBy(shmem::barrier).isInstanceOf(ShmemException.class);
                    }
                }));

        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.reports()).isNotEmpty().allMatch(text -> text.contains("PE 1 failed: it aborted"));
    }

    /** PE 1 becomes the queue's tail, and is closed before it can tell the holder so. */
    @Test(groups = "system", timeOut = 120_000)
    public void unlockDoesNotWaitForEverForAWaiterThatCloseCutShort() {
        CountDownLatch queued = new CountDownLatch(1);
        Outcome outcome = TestJob.of(2)
                .set("amo_wrapper_priority", 1000)
                .component(() -> Wrapper.flawed(Atomics.FRAMEWORK, "ucp", "fetch", (_, real) -> {
                    real.call();
                    queued.countDown();
                    throw new IllegalStateException("this Shmem is closed");
                }))
                .attempt(shmem -> {
                    SymmetricLock lock = shmem.allocateLock();
                    if (shmem.myPe() == 0) {
                        assertThat(lock.tryLock()).isTrue();
                    }
                    shmem.barrier();
                    if (shmem.myPe() == 1) {
                        Thread.ofPlatform().start(new FutureTask<>(lock::lock, 0));
                    }
                    queued.await();
                    if (shmem.myPe() == 0) {
                        lock.unlock();
                    }
                });

        for (int pe = 0; pe < 2; pe++) {
            assertThat(outcome.thrownBy(pe).orElseThrow())
                    .isInstanceOf(ShmemException.class)
                    .hasMessageContaining("PE 1 called close() while it held or awaited the lock");
        }
    }
}
