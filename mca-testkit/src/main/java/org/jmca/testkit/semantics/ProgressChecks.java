package org.jmca.testkit.semantics;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Type;

/** Operations finish without any further call, by their target or by their sender. */
final class ProgressChecks {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private ProgressChecks() {}

    /** One PE starts an async collective and then only computes, while the others use its memory. */
    static void busyTarget(Pe pe) {
        int block = pe.maxBytes() / Long.BYTES;
        LongArray data = pe.shmem.allocateLongs((long) block * pe.count);
        LongArray finished = pe.shmem.allocateLongs(2);
        MemorySegment raw = finished.segment();
        int busy = pe.common.nextInt(pe.count);
        long seed = pe.common.nextLong();
        long[] sum = Type.LONGS.operands(Op.SUM, seed, pe.me, block);
        CompletableFuture<Void> future = pe.world.allReduceAsync(Span.of(sum), Span.of(sum), Op.SUM);
        if (pe.me == busy) {
            computeUntil(() -> read(raw) == pe.count - 1, "the others' operations");
            computeUntil(future::isDone, "an async collective");
        } else {
            long[] sent = Type.LONGS.values(seed, pe.me, block);
            long[] fetched = new long[block];
            data.on(busy).put((long) pe.me * block, Span.of(sent));
            pe.shmem.quiet();
            data.on(busy).get((long) pe.me * block, Span.of(fetched));
            Expect.equal(fetched, sent, "what was put on a busy PE");
            Expect.that(finished.on(busy).getAndAdd(1, 1) < pe.count - 1, "each PE draws one ticket");
            future.join();
            finished.on(busy).add(0, 1);
        }
        future.join();
        Expect.equal(sum, Type.LONGS.fold(Op.SUM, seed, pe.count, block), "a sum with a busy PE");
        finished.free();
        data.free();
    }

    /** A token goes round the ring. Each PE makes one call, and then waits for the last PE without JMCA. */
    static void loneOperations(Pe pe) {
        LongArray token = pe.shmem.allocateLongs(300);
        MemorySegment raw = token.segment();
        RemoteLongs next = token.on(pe.after(1));
        for (int lap = 1; lap <= 6; lap++) {
            long value = lap;
            long[] values = Buffer.filled(300, value);
            if (pe.me != 0) {
                computeUntil(() -> read(raw) == value, "lone operation " + lap);
            }
            switch (lap) {
                case 1 -> next.put(0, value);
                case 2 -> next.add(0, 1);
                case 3 -> next.put(0, Span.of(values).slice(0, 2));
                case 4 -> next.putStrided(0, 2, Span.of(values).slice(0, 2));
                case 5 -> next.putSignal(1, Span.of(values).slice(0, 200), token, 0, Signal.SET, value);
                default -> next.put(0, Span.of(values));
            }
            if (pe.me == 0) {
                computeUntil(() -> read(raw) == value, "lone operation " + lap);
            }
        }
        token.free();
    }

    private static long read(MemorySegment word) {
        return (long) JAVA_LONG.varHandle().getAcquire(word, 0L);
    }

    private static void computeUntil(BooleanSupplier done, String what) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!done.getAsBoolean()) {
            Expect.that(System.nanoTime() - deadline < 0, what + " needs no call on this PE");
            Expect.that(!Thread.currentThread().isInterrupted(), what + " finishes before the job is stopped");
            Thread.yield();
        }
    }
}
