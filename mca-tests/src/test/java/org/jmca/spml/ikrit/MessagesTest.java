package org.jmca.spml.ikrit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jmca.component.Log;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.spml.ikrit.send.SendWire;
import org.jmca.support.Logs;
import org.jmca.support.Threads;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** The limits of send and receive. */
@Test(timeOut = 90_000)
public class MessagesTest {
    private static final int BUFFER = 4096;
    private static final byte[] QUARTER = new byte[BUFFER / 4 - SendWire.OVERHEAD];

    private static TestJob job(int nPes, long seed) {
        return TestJob.of(nPes).hosts(nPes).fabric(Fabric.seeded(seed)).set("spml_ikrit_message_buffer", BUFFER);
    }

    private static void fillBuffer(Shmem shmem, int pe) {
        for (int i = 0; i < 4; i++) {
            shmem.send(pe, QUARTER);
        }
    }

    public void aSenderWaitsAtTheLimitAndHoldsUpNothingElse() {
        job(2, 1).set("spml_ikrit_deadlock_timeout", "10ms").run(shmem -> {
            LongArray cell = shmem.allocateLongs(1);
            if (shmem.myPe() == 0) {
                fillBuffer(shmem, 1);
                Thread sender = Thread.ofPlatform().start(() -> shmem.send(1, new byte[0]));
                assertThat(sender.join(Duration.ofMillis(150))).isFalse();
                assertThat(cell.on(1).getAndAdd(0, 0)).isZero();
                cell.on(1).put(0, 1);
                sender.join();
                cell.on(1).put(0, 2);
            } else {
                cell.await(0, value -> value == 1);
                // One receive is enough to let the sender go on.
                shmem.receive(0);
                cell.await(0, value -> value == 2);
                assertThat(IntStream.range(0, 4).map(_ -> shmem.receive(0).payload().length))
                        .containsExactly(QUARTER.length, QUARTER.length, QUARTER.length, 0);
            }
        });
    }

    public void twoPesStuckOnEachOtherBothThrowAndCanGoOn() {
        job(2, 2).set("spml_ikrit_deadlock_timeout", "50ms").run(shmem -> {
            int peer = 1 - shmem.myPe();
            for (int round = 0; round < 3; round++) {
                fillBuffer(shmem, peer);
                assertThatThrownBy(() -> shmem.send(peer, QUARTER))
                        .isInstanceOf(ShmemException.class)
                        .hasMessageContainingAll("deadlock", "PE 0", "PE 1", "spml_ikrit_message_buffer");
                for (int i = 0; i < 4; i++) {
                    assertThat(shmem.receive(peer).payload()).isEqualTo(QUARTER);
                }
                shmem.barrier();
                assertThat(shmem.receiveAny(Duration.ZERO)).isEmpty();
                shmem.barrier();
            }
        });
    }

    /** PEs 1, 3, 2 and 4 form the cycle, and PE 0 waits for it from outside. */
    public void theLowestPeOfALongerCycleThrowsAndAllCanGoOn() {
        int[] next = {2, 3, 4, 2, 1};
        List<Boolean> threw = job(5, 10)
                .set("spml_ikrit_deadlock_timeout", "50ms")
                .call(shmem -> {
                    int target = next[shmem.myPe()];
                    fillBuffer(shmem, target);
                    Throwable thrown = catchThrowable(() -> shmem.send(target, QUARTER));
                    for (int pe = 4; pe >= 0; pe--) {
                        for (int i = 0; next[pe] == shmem.myPe() && i < (pe == 1 ? 4 : 5); i++) {
                            shmem.receive(pe);
                        }
                    }
                    if (thrown != null) {
                        assertThat(thrown)
                                .hasMessageContainingAll("deadlock", "for PE 3", "cycle of 4 PEs", "PE 4 waits");
                    }
                    return thrown != null;
                });

        assertThat(threw).containsExactly(false, true, false, false, false);
    }

    public void aChainOfSendersThatEndsInASlowReceiverIsNoDeadlock() {
        job(4, 11).set("spml_ikrit_deadlock_timeout", "10ms").run(shmem -> {
            if (shmem.myPe() < 3) {
                fillBuffer(shmem, shmem.myPe() + 1);
                shmem.send(shmem.myPe() + 1, QUARTER);
            } else {
                Thread.sleep(200);
            }
            for (int i = 0; shmem.myPe() > 0 && i < 5; i++) {
                assertThat(shmem.receive(shmem.myPe() - 1).payload()).isEqualTo(QUARTER);
            }
        });
    }

    public void aPeStuckOnItselfThrowsAfterTheTimeout() {
        job(1, 3).set("spml_ikrit_deadlock_timeout", "200ms").run(shmem -> {
            fillBuffer(shmem, 0);
            long start = System.nanoTime();
            assertThatThrownBy(() -> shmem.send(0, QUARTER)).hasMessageContaining("PE 0 waits in send for itself");
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
        });
    }

    public void aLongerTimeoutWaitsForALateReceiver() {
        job(1, 4).set("spml_ikrit_deadlock_timeout", "1h").run(shmem -> {
            fillBuffer(shmem, 0);
            Thread.ofVirtual().start(() -> {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
                shmem.receive(0);
            });
            shmem.send(0, QUARTER);
        });
    }

    /** A stalled sender probes ten times per timeout, so by default it would have done so again after 200 ms. */
    public void theDeadlockTimeoutSpacesTheProbes() {
        TestJob job = job(2, 12).set("spml_ikrit_deadlock_timeout", "1d").set(1, "spml_ikrit_verbose", Log.TRACE);
        CountDownLatch probed = new CountDownLatch(1);
        try (Logs logs = new Logs(List.of("spml/ikrit"), line -> {
            if (line.contains("PROBE")) {
                probed.countDown();
            }
        })) {
            job.run(shmem -> {
                if (shmem.myPe() == 0) {
                    fillBuffer(shmem, 1);
                    shmem.send(1, QUARTER);
                } else {
                    probed.await();
                    Thread.sleep(300);
                    for (int i = 0; i < 5; i++) {
                        shmem.receive(0);
                    }
                }
            });
            assertThat(logs.of("spml/ikrit"))
                    .filteredOn(line -> line.contains("PROBE"))
                    .hasSize(1);
        }
    }

    public void twoPesFloodEachOtherFromManyThreads() {
        int perThread = 50;
        job(2, 5).run(shmem -> {
            int peer = 1 - shmem.myPe();
            RemoteLongs remote = shmem.allocateLongs(2048).on(peer);
            Threads.run(4, thread -> {
                if (thread == 3) {
                    int[] next = new int[3];
                    for (int i = 0; i < 3 * perThread; i++) {
                        byte[] payload = shmem.receiveAny().payload();
                        assertThat(payload).isEqualTo(payload(payload[0], next[payload[0]]++));
                    }
                    return;
                }
                for (int i = 0; i < perThread; i++) {
                    shmem.send(peer, payload(thread, i));
                    remote.put(0, Span.of(new long[2048]));
                    remote.getAsync(0, Span.of(new long[2048]));
                    remote.add(0, 1);
                }
            });
        });
    }

    /** Some are larger than the buffer, and than a fragment. */
    private static byte[] payload(int thread, int number) {
        SplittableRandom random = new SplittableRandom(1000L * thread + number);
        byte[] payload = new byte[1 + random.nextInt(number % 10 == 0 ? 100_000 : 500)];
        random.nextBytes(payload);
        payload[0] = (byte) thread;
        return payload;
    }

    public void receiveAnyTakesTheSourcesInTurn() {
        job(3, 6).run(shmem -> {
            LongArray cell = shmem.allocateLongs(1);
            if (shmem.myPe() > 0) {
                fillBuffer(shmem, 0);
                // It follows the messages on this fabric.
                cell.on(0).get(0);
            }
            shmem.barrier();
            for (int i = 0; shmem.myPe() == 0 && i < 4; i++) {
                assertThat(List.of(
                                shmem.receiveAny().source(), shmem.receiveAny().source()))
                        .containsExactlyInAnyOrder(1, 2);
            }
        });
    }

    public void aPayloadPastTheLimitIsRefusedBeforeItIsSent() {
        job(1, 7).set("spml_ikrit_max_message", "8k").run(shmem -> {
            assertThatThrownBy(() -> shmem.send(0, new byte[8193]))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll("8193", "8192", "spml_ikrit_max_message");
            shmem.send(0, new byte[8192]);
            assertThat(shmem.receive(0).payload()).hasSize(8192);
        });
    }

    public void pollingForMessagesSeesAFailure() {
        Outcome outcome = job(2, 9).attempt(shmem -> {
            if (shmem.myPe() == 1) {
                shmem.abort(new ArithmeticException());
                return;
            }
            while (shmem.receiveAny(Duration.ZERO).isEmpty()) {
                Thread.yield();
            }
        });
        assertThat(outcome.thrownBy(0)).containsInstanceOf(PeerFailedException.class);
    }

    public void anInterruptEndsAReceiveButNotASend() {
        job(2, 8).run(shmem -> {
            if (shmem.myPe() == 0) {
                Thread.currentThread().interrupt();
                assertThatThrownBy(() -> shmem.receive(1)).isInstanceOf(ShmemException.class);
                for (int i = 0; i < 20; i++) {
                    shmem.send(1, QUARTER);
                }
                assertThat(Thread.interrupted()).isTrue();
                assertThat(shmem.receive(1).payload()).containsExactly(7);
            } else {
                for (int i = 0; i < 20; i++) {
                    shmem.receive(0);
                }
                shmem.send(0, new byte[] {7});
            }
        });
    }
}
