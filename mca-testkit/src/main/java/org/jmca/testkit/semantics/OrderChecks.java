package org.jmca.testkit.semantics;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.util.Arrays;
import java.util.List;
import org.jmca.shmem.IntArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Threads;

/** What fence, quiet and the synchronizing calls promise, between operations that take different paths. */
final class OrderChecks {
    private static final int LARGE = 2100;
    private static final List<Write> WRITES = List.of(Write.values());

    private OrderChecks() {}

    /** The ways to change the last element of an array from one known value to another. */
    private enum Write {
        ELEMENT,
        SMALL_PUT,
        LARGE_PUT,
        SYMMETRIC_ASYNC_PUT,
        STRIDED,
        ATOMIC_SET,
        ATOMIC_ADD,
        FETCHING_ATOMIC,
        SIGNALLED_DATA,
        SIGNAL
    }

    /** Writes one word on one peer in any way. Longer writes end in that word. */
    private record Writer(LongArray array, LongArray spare, int target) {

        /** The spare array is the source of async puts; use each of its two halves once between quiets. */
        void write(Write how, long old, long value, int half) {
            RemoteLongs remote = array.on(target);
            int last = LARGE - 1;
            switch (how) {
                case ELEMENT -> remote.put(last, value);
                case SMALL_PUT -> remote.put(LARGE - 3, filled(3, value));
                case LARGE_PUT -> remote.put(0, filled(LARGE, value));
                case SYMMETRIC_ASYNC_PUT -> {
                    Span<long[]> source = spare.slice((long) half * LARGE, LARGE);
                    source.copyFrom(filled(LARGE, value));
                    remote.putAsync(0, source);
                }
                case STRIDED -> remote.putStrided(last - 4, 2, filled(3, value));
                case ATOMIC_SET -> remote.setAtomic(last, value);
                case ATOMIC_ADD -> remote.add(last, value - old);
                case FETCHING_ATOMIC -> Expect.equal(remote.getAndSet(last, value), old, "what an atomic found");
                case SIGNALLED_DATA -> remote.putSignal(0, filled(LARGE, value), spare, 2L * LARGE, Signal.ADD, 1);
                case SIGNAL -> remote.putSignal(0, filled(0, 0), array, last, Signal.SET, value);
            }
        }
    }

    private static Span<long[]> filled(int length, long value) {
        return Span.of(Buffer.filled(length, value));
    }

    /** For every pair of ways: the later write wins on one word, and a flag written later vouches for the data. */
    static void fence(Pe pe) {
        LongArray data = pe.shmem.allocateLongs(LARGE);
        LongArray flag = pe.shmem.allocateLongs(LARGE);
        LongArray spare = pe.shmem.allocateLongs(2 * LARGE + 1);
        long value = 0;
        long flagged = 0;
        for (int round = 0; round < (pe.scale + 1) / 2 * WRITES.size() * WRITES.size(); round++) {
            Write first = WRITES.get(round % WRITES.size());
            Write second = WRITES.get(round / WRITES.size() % WRITES.size());
            int target = pe.after(pe.count == 1 ? 0 : pe.common.nextInt(1, pe.count));
            Writer writer = new Writer(data, spare, target);
            String what = first + ", a fence and " + second;
            writer.write(first, value, value + 1, 0);
            pe.shmem.fence();
            if (pe.common.nextBoolean()) {
                writer.write(second, value + 1, value + 2, 1);
                value += 2;
                pe.shmem.barrier();
            } else {
                new Writer(flag, spare, target).write(second, flagged, flagged + 1, 1);
                long awaited = ++flagged;
                value++;
                flag.await(LARGE - 1, now -> now == awaited);
                Expect.equal(data.get(LARGE - 1), value, "the data after " + what + " of a flag");
                pe.shmem.quiet();
            }
            Expect.equal(data.get(LARGE - 1), value, "the word after " + what);
            pe.world.sync();
        }
        spare.free();
        flag.free();
        data.free();
    }

    /** After quiet a third PE sees a write, also one by a thread that the caller of quiet has joined. */
    static void quiet(Pe pe) throws Exception {
        LongArray data = pe.shmem.allocateLongs(LARGE);
        LongArray spare = pe.shmem.allocateLongs(2 * LARGE + 1);
        LongArray told = pe.shmem.allocateLongs(1);
        for (int round = 0; round < 2 * pe.scale * WRITES.size(); round++) {
            Write how = WRITES.get(round % WRITES.size());
            int toTarget = pe.common.nextInt(pe.count);
            int toWitness = pe.common.nextInt(pe.count);
            long value = round + 1L;
            Writer writer = new Writer(data, spare, pe.after(toTarget));
            if (round / WRITES.size() % 2 == 0) {
                writer.write(how, value - 1, value, 0);
            } else {
                Threads.run(1, _ -> writer.write(how, value - 1, value, 0));
            }
            pe.shmem.quiet();
            told.on(pe.after(toWitness)).put(0, value);
            told.await(0, now -> now == value);
            long seen = data.on(pe.after(toTarget - toWitness)).get(LARGE - 1);
            Expect.equal(seen, value, "what a third PE sees after " + how + " and quiet");
            pe.world.sync();
        }
        told.free();
        spare.free();
        data.free();
    }

    static void publish(Pe pe) {
        LongArray data = pe.shmem.allocateLongs(1);
        for (int round = 1; round <= 9 * pe.scale; round++) {
            data.set(0, round);
            switch (round % 3) {
                case 0 -> pe.world.sync();
                case 1 -> Expect.equal(pe.world.allReduce(1, Op.SUM), pe.count, "the number of PEs");
                default -> {
                    pe.shmem.send(pe.after(-1), new byte[0]);
                    Expect.equal(pe.shmem.receive(pe.after(1)).payload().length, 0, "an empty message's length");
                }
            }
            Expect.equal(data.on(pe.after(1)).get(0), round, "a peer's local write, in round " + round);
            pe.world.sync();
        }
        data.free();
    }

    /** Every element is all zeros or all ones while puts of both race with local reads and gets. */
    static void tearing(Pe pe) {
        int length = pe.maxBytes() / Long.BYTES;
        LongArray longs = pe.shmem.allocateLongs(length);
        IntArray ints = pe.shmem.allocateInts(length);
        long[] longsSeen = new long[length];
        int[] intsSeen = new int[length];
        for (int round = 0; round < 10; round++) {
            int[] fill = new int[length - 1];
            Arrays.fill(fill, -(round % 2));
            longs.on(pe.after(1)).put(1, filled(length - 1, fill[0]));
            ints.on(pe.after(1)).put(1, Span.of(fill));
            for (int i = 0; i < length; i++) {
                expectWhole((long) JAVA_LONG.varHandle().getOpaque(longs.segment(), (long) i * Long.BYTES));
            }
            longs.on(pe.after(2)).get(0, Span.of(longsSeen));
            ints.on(pe.after(2)).get(0, Span.of(intsSeen));
            Arrays.stream(longsSeen).forEach(OrderChecks::expectWhole);
            Arrays.stream(intsSeen).forEach(OrderChecks::expectWhole);
        }
        ints.free();
        longs.free();
    }

    private static void expectWhole(long element) {
        if (element != 0 && element != -1) {
            throw new AssertionError("a torn element: " + Long.toHexString(element));
        }
    }
}
