package org.jmca.testkit.semantics;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;
import org.jmca.shmem.ElementTest;
import org.jmca.shmem.IntArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;

/** The waits on many elements. */
final class WaitChecks {
    private WaitChecks() {}

    /** Every PE signals every PE, in an element of its own. Each signal that a wait reports vouches for its data. */
    static void ranges(Pe pe) {
        int from = 2;
        LongArray signals = pe.shmem.allocateLongs(from + pe.count + 1);
        LongArray data = pe.shmem.allocateLongs(pe.count);
        // The elements around the range would pass every test.
        signals.set(from - 1, Long.MAX_VALUE);
        signals.set(from + pe.count, Long.MAX_VALUE);
        for (int round = 1; round <= 3; round++) {
            long stamp = round;
            pe.shmem.barrier();
            for (int distance = 0; distance < pe.count; distance++) {
                data.on(pe.after(distance))
                        .putSignal(pe.me, Span.of(new long[] {stamp}), signals, from + pe.me, Signal.SET, stamp);
            }
            Set<Long> seen = new HashSet<>();
            ElementTest isNew = (index, value) -> value >= stamp && !seen.contains(index);
            while (seen.size() < pe.count) {
                for (long index : await(round, signals, from, pe.count, isNew)) {
                    Expect.that(index >= from && index < from + pe.count, "a wait stays within its range");
                    Expect.that(seen.add(index), "a wait reports only elements that pass");
                    Expect.equal(data.get(index - from), stamp, "the data behind a signal");
                }
            }
        }
        data.free();
        signals.free();
        ints(pe);
    }

    private static long[] await(int round, LongArray signals, long from, long count, ElementTest until) {
        if (round == 1) {
            return new long[] {signals.awaitAny(from, count, until)};
        }
        if (round == 2) {
            return signals.awaitSome(from, count, until);
        }
        signals.awaitAll(from, count, until);
        return LongStream.range(from, from + count).toArray();
    }

    private static void ints(Pe pe) {
        IntArray flags = pe.shmem.allocateInts(8);
        ElementTest negative = (_, value) -> value < 0;
        for (Duration timeout : List.of(Duration.ZERO, Duration.ofMillis(1))) {
            Expect.equal(flags.awaitAny(0, 8, negative, timeout), OptionalLong.empty(), "a vain awaitAny");
            Expect.equal(flags.awaitSome(0, 8, negative, timeout), new long[0], "a vain awaitSome");
            Expect.that(!flags.awaitAll(0, 8, negative, timeout), "a vain awaitAll times out");
        }
        pe.shmem.barrier();
        for (int index : new int[] {6, 1, 2}) {
            flags.on(pe.after(1)).setAtomic(index, -index);
        }
        flags.awaitAll(1, 6, (index, value) -> value == -index || (index > 2 && index < 6));
        Expect.equal(flags.awaitSome(0, 8, negative), new long[] {1, 2, 6}, "the elements that pass");
        Expect.that(flags.awaitAll(1, 2, negative, Duration.ZERO), "a timeout of zero tests once");
        Set<Long> found = new HashSet<>();
        for (int call = 0; call < 20; call++) {
            found.add(flags.awaitAny(0, 8, negative));
        }
        Expect.equal(found, Set.of(1L, 2L, 6L), "what repeated calls of awaitAny find");

        flags.awaitAll(8, 0, negative);
        Expect.throwing(IllegalArgumentException.class, "awaitAny of none", () -> flags.awaitAny(0, 0, negative));
        Expect.throwing(IllegalArgumentException.class, "awaitSome of none", () -> flags.awaitSome(0, 0, negative));
        Expect.throwing(IndexOutOfBoundsException.class, "a range too long", () -> flags.awaitAny(1, 8, negative));
        Expect.throwing(IndexOutOfBoundsException.class, "a negative count", () -> flags.awaitAll(1, -1, negative));
        flags.free();
        Expect.throwing(IllegalStateException.class, "awaiting a freed array", () -> flags.awaitAll(0, 0, negative));
    }
}
