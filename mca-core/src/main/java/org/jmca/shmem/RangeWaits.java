package org.jmca.shmem;

import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.jmca.spi.job.Progress;

/** The waits on a range of one int or long array. A limit is in nanoseconds, or {@link Progress#FOREVER}. */
final class RangeWaits {
    static final long NONE = -1;

    /** Other threads read a watched range after each message, so a longer one is left to its own thread's timer. */
    private static final long MAX_WATCHED = 1024;

    private static final long RESCAN_NANOS = 1_000_000;
    /** Keeps the rescans of a long range to a few percent of a core. */
    private static final long RESCAN_NANOS_PER_ELEMENT = 100;

    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final SymmetricArray<?> array;

    // Where the next awaitAny begins. These are only hints, so threads share them without a lock.
    private long cursor;
    private long callsSinceJump;

    RangeWaits(SymmetricArray<?> array) {
        this.array = array;
    }

    /** Returns an index that passes, or {@link #NONE} if the time runs out. */
    long any(long from, long count, ElementTest until, long limit) {
        checkRange(from, count, until);
        checkNotEmpty(count, "awaitAny");
        long found = first(from, count, fairStart(from, count), until, limit);
        if (found != NONE) {
            cursor = found + 1;
        }
        return found;
    }

    long[] some(long from, long count, ElementTest until, long limit) {
        checkRange(from, count, until);
        checkNotEmpty(count, "awaitSome");
        long found = first(from, count, from, until, limit);
        if (found == NONE) {
            return new long[0];
        }
        LongStream.Builder passed = LongStream.builder().add(found);
        for (long index = found + 1; index < from + count; index++) {
            if (until.test(index, Awaiting.load(array, index))) {
                passed.add(index);
            }
        }
        return passed.build().toArray();
    }

    /** Waits for one element after another, so only the first that has not passed is watched. */
    boolean all(long from, long count, ElementTest until, long limit) {
        checkRange(from, count, until);
        try (var _ = Awaiting.time(array)) {
            long start = begin(limit);
            for (long index = from; index < from + count; index++) {
                long value;
                for (long wait = Progress.START; !until.test(index, value = Awaiting.load(array, index)); ) {
                    long left = Awaiting.timeLeft(array, start, limit);
                    if (left == 0) {
                        return false;
                    }
                    wait = Awaiting.idle(array, wait, index, value, left);
                }
            }
            return true;
        }
    }

    /** Goes round the range, beginning at {@code origin}, until an element passes. */
    private long first(long from, long count, long origin, ElementTest until, long limit) {
        try (var _ = Awaiting.time(array)) {
            long start = begin(limit);
            for (long wait = Progress.START; ; ) {
                long digest = 0;
                long index = origin;
                for (long tested = 0; tested < count; tested++) {
                    long value = Awaiting.load(array, index);
                    if (until.test(index, value)) {
                        return index;
                    }
                    digest += hash(index, value);
                    index = index + 1 == from + count ? from : index + 1;
                }
                long left = Awaiting.timeLeft(array, start, limit);
                if (left == 0) {
                    return NONE;
                }
                Awaiting.checkInterrupt(array);
                Progress progress = array.stack.progress();
                wait = progress.shouldPark(wait) ? park(wait, from, count, digest, left) : progress.idle(wait, array);
            }
        }
    }

    /** A digest stands in for a copy of the values seen. Should two ever collide, the periodic retest ends the wait. */
    private long park(long wait, long from, long count, long digest, long nanosLeft) {
        Thread waiter = Thread.currentThread();
        Progress progress = array.stack.progress();
        if (count > MAX_WATCHED) {
            long pause = RESCAN_NANOS + count * RESCAN_NANOS_PER_ELEMENT;
            return progress.park(wait, array, waiter::isInterrupted, Math.min(nanosLeft, pause));
        }
        BooleanSupplier changed = () -> digest(from, count) != digest || waiter.isInterrupted();
        return progress.watch(wait, array, changed, Math.min(nanosLeft, Awaiting.RETEST_NANOS));
    }

    private long digest(long from, long count) {
        long digest = 0;
        for (long index = from; index < from + count; index++) {
            digest += hash(index, Awaiting.load(array, index));
        }
        return digest;
    }

    private static long hash(long index, long value) {
        long mixed = (value ^ index * GOLDEN_RATIO) * GOLDEN_RATIO;
        mixed = (mixed ^ mixed >>> Integer.SIZE) * GOLDEN_RATIO;
        return mixed ^ mixed >>> Integer.SIZE;
    }

    /**
     * Calls take the elements in turn. Callers with different ranges or tests share the cursor and could fall into a
     * pattern that always passes one element over, so after every few laps it jumps to a random place.
     */
    private long fairStart(long from, long count) {
        long next = cursor;
        if (next >= from && next <= from + count && ++callsSinceJump <= 4 * count) {
            return next == from + count ? from : next;
        }
        callsSinceJump = 0;
        return from + ThreadLocalRandom.current().nextLong(count);
    }

    private long begin(long limit) {
        array.stack.progress().flush();
        return limit == Progress.FOREVER ? 0 : System.nanoTime();
    }

    private void checkRange(long from, long count, ElementTest until) {
        Objects.requireNonNull(until, "until");
        array.allocation.checkAlive();
        SpanChecks.range("the range", from, count, array);
    }

    private static void checkNotEmpty(long count, String call) {
        if (count == 0) {
            throw new IllegalArgumentException(call + " would wait for ever on no elements; give a count of 1 or more");
        }
    }
}
