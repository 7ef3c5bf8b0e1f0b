package org.jmca.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.support.Threads;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** The limits of {@code Shmem.send} and its receives. {@link DeadlockIT} has the cycles that are certain deadlocks. */
@Test(timeOut = 90_000)
public class ByteMessagesTest {
    private static final int BUFFER = 4096;
    private static final byte[] QUARTER = new byte[BUFFER / 4];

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

    /** The receiving thread waits for the note, so the cycle has outlasted the timeout many times over. */
    public void aCycleThatAnotherThreadEndsGetsOneNoteAndGoesOn() {
        CompletableFuture<String> note = new CompletableFuture<>();
        Outcome outcome = job(2, 2)
                .set("spml_ikrit_deadlock_timeout", "10ms")
                .onReport(note::complete)
                .attempt(shmem -> Threads.run(2, thread -> {
                    int peer = 1 - shmem.myPe();
                    if (thread == 0) {
                        fillBuffer(shmem, peer);
                        shmem.send(peer, QUARTER);
                        return;
                    }
                    note.join();
                    for (int i = 0; i < 5; i++) {
                        assertThat(shmem.receive(peer).payload()).isEqualTo(QUARTER);
                    }
                }));
        outcome.orThrow();
        assertThat(outcome.reports())
                .singleElement()
                .asString()
                .contains(
                        "mca: note: PE 0 and PE 1 each wait in send", "unless another thread", "ByteMessagesTest.java");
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

    public void aLongerTimeoutPutsTheSearchForACycleOff() {
        Outcome outcome = job(1, 4).set("spml_ikrit_deadlock_timeout", "1h").attempt(shmem -> {
            fillBuffer(shmem, 0);
            Thread.ofVirtual().start(() -> {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
                shmem.receive(0);
            });
            shmem.send(0, QUARTER);
        });
        outcome.orThrow();
        assertThat(outcome.reports()).isEmpty();
    }

    public void oneMessageLargerThanTheBufferWaitsThereAlone() {
        job(2, 3).run(shmem -> {
            int peer = 1 - shmem.myPe();
            for (int round = 0; round < 3; round++) {
                shmem.send(peer, new byte[round == 0 ? 1 : 10 * BUFFER]);
                assertThat(shmem.receive(peer).payload()).hasSize(round == 0 ? 1 : 10 * BUFFER);
                shmem.barrier();
            }
        });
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

    public void receiveAnyTakesTheOldestMessageAndSoStarvesNobody() {
        job(3, 6).run(shmem -> {
            LongArray cell = shmem.allocateLongs(1);
            for (int turn = 0; turn < 6; turn++) {
                if (shmem.myPe() == 2 - turn % 2) {
                    shmem.send(0, QUARTER);
                    // It follows the message on this fabric.
                    cell.on(0).get(0);
                }
                shmem.barrier();
            }
            for (int turn = 0; shmem.myPe() == 0 && turn < 6; turn++) {
                assertThat(shmem.receiveAny().source()).isEqualTo(2 - turn % 2);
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
