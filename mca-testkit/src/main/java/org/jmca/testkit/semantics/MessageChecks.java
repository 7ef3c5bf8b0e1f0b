package org.jmca.testkit.semantics;

import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jmca.shmem.Message;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Threads;

/** Send and receive. */
final class MessageChecks {
    /** What one round sends to one peer stays below this, so that no sender has to wait for its receiver. */
    private static final int ROUND_BYTES = 48 * 1024;

    private static final int PER_ROUND = 4;
    private static final int FLOOD_MESSAGE = 32 * 1024;
    private static final int DEFAULT_BUFFER = 4 << 20;

    private MessageChecks() {}

    static void messages(Pe pe) throws Exception {
        for (int round = 0; round < 3 * pe.scale; round++) {
            allToAll(pe, round % 3);
        }
        Expect.that(pe.shmem.receiveAny(Duration.ZERO).isEmpty(), "no message is left");
        long start = System.nanoTime();
        Expect.that(pe.shmem.receiveAny(Duration.ofMillis(3)).isEmpty(), "no message comes");
        Expect.that(System.nanoTime() - start >= 3_000_000, "receiveAny waits for its timeout");
        pe.world.sync();

        // More than is buffered, so the sender waits for a receiver on another thread.
        long seed = pe.common.nextLong();
        int count = 2 * pe.scale;
        Threads.run(2, thread -> {
            for (int i = 0; i < count; i++) {
                if (thread == 0) {
                    pe.shmem.send(pe.after(1), bytes(seed + i, pe.maxBytes()));
                } else {
                    expect(pe.shmem.receive(pe.after(-1)), pe.after(-1), bytes(seed + i, pe.maxBytes()));
                }
            }
        });
    }

    private static void allToAll(Pe pe, int way) {
        long seed = pe.common.nextLong();
        for (int i = 0; i < PER_ROUND; i++) {
            for (int target = 0; target < pe.count; target++) {
                byte[] payload = payload(seed, pe.me, target, i);
                pe.shmem.send(target, payload);
                Arrays.fill(payload, (byte) 0);
            }
        }
        pe.world.sync(); // Messages that nobody has received yet hold nothing up.
        int[] received = new int[pe.count];
        for (int i = 0; i < PER_ROUND * pe.count; i++) {
            int last = pe.count - 1 - i / PER_ROUND;
            Message message = switch (way) {
                case 0 -> pe.shmem.receive(last);
                case 1 -> pe.shmem.receiveAny();
                default -> pe.shmem.receiveAny(Duration.ofDays(1)).orElseThrow();
            };
            int source = way == 0 ? last : message.source();
            expect(message, source, payload(seed, source, pe.me, received[source]++));
        }
        pe.world.sync();
    }

    private static byte[] payload(long seed, int source, int target, int number) {
        SplittableRandom random = new SplittableRandom(seed + ((long) source << 40) + ((long) target << 20) + number);
        return bytes(random.nextLong(), number == 1 ? 0 : Pe.anySize(random, ROUND_BYTES / PER_ROUND));
    }

    private static byte[] bytes(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    private static void expect(Message message, int source, byte[] payload) {
        Expect.equal(message.source(), source, "a message's source");
        Expect.equal(message.payload().length, payload.length, "the length of a message from PE " + source);
        Expect.equal(Arrays.mismatch(message.payload(), payload), -1, "its first wrong byte");
    }

    /** The first and the last PE flood each other, and only then let another thread receive. That is no deadlock. */
    static void deadlock(Pe pe) throws Exception {
        int partner = pe.count - 1 - pe.me;
        if (pe.scale == 1 || (pe.me != 0 && partner != 0)) {
            return; // Filling the buffers takes megabytes, whatever the scale.
        }
        CountDownLatch bufferFull = new CountDownLatch(DEFAULT_BUFFER / FLOOD_MESSAGE);
        int count = 2 * DEFAULT_BUFFER / FLOOD_MESSAGE;
        Threads.run(2, thread -> {
            if (thread == 1) {
                var _ = bufferFull.await(100, TimeUnit.MILLISECONDS);
            }
            for (int i = 0; i < count; i++) {
                if (thread == 0) {
                    pe.shmem.send(partner, bytes(i, FLOOD_MESSAGE));
                    bufferFull.countDown();
                } else {
                    expect(pe.shmem.receive(partner), partner, bytes(i, FLOOD_MESSAGE));
                }
            }
        });
    }
}
