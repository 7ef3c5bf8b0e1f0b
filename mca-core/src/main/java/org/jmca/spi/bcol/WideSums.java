package org.jmca.spi.bcol;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Sums of longs and doubles straight on native memory. One addition for 8 bytes keeps up with the caches even without
 * vectors, so this beats passing the elements through arrays: but only once the JIT has optimized it.
 */
final class WideSums {
    /** A program with only shorter sums would not win back the time that compiling takes. */
    static final long SHORTEST = 32 << 10;

    private static final int PIECE = 4096;
    /** An optimized piece takes a tenth of this, and any other several times as long. */
    private static final long SLOW_NANOS = 8_000;
    /** The JIT learns a segment's class from a check against this, whatever else the program has shown it. */
    private static final Class<?> NATIVE = MemorySegment.NULL.getClass();

    /** Slow pieces train the JIT, but it may be long in answering. Rests between them keep their cost to a few percent. */
    private static final int REST_FACTOR = 16;
    /** A piece is also slow if it loses its core. */
    private static final long LONGEST_REST_NANOS = 10_000_000;

    private long restEnds = System.nanoTime();

    /** Does {@link Reducer#combine} for as many of the first bytes as is quickest, and returns how many those are. */
    long begin(
            Reduction how, MemorySegment to, long at, MemorySegment a, long aAt, MemorySegment b, long bAt, long size) {
        if (size < SHORTEST || how.operator() != Operator.SUM || how.type().width() != Long.BYTES) {
            return 0;
        }
        long start = System.nanoTime();
        if (start - restEnds < 0) {
            return 0;
        }
        long done = 0;
        while (size - done >= PIECE && tryAdd(how.type(), to, at + done, a, aAt + done, b, bAt + done)) {
            done += PIECE;
            if (done == PIECE && restIfSlow(start)) {
                break;
            }
        }
        return done;
    }

    private boolean restIfSlow(long start) {
        long now = System.nanoTime();
        if (now - start <= SLOW_NANOS) {
            return false;
        }
        restEnds = now + Math.min(REST_FACTOR * (now - start), LONGEST_REST_NANOS);
        return true;
    }

    private static boolean tryAdd(
            ElementType type, MemorySegment to, long at, MemorySegment a, long aAt, MemorySegment b, long bAt) {
        if (to.getClass() != NATIVE || a.getClass() != NATIVE || b.getClass() != NATIVE) {
            return false;
        }
        if (type == ElementType.DOUBLE) {
            for (long i = 0; i < PIECE; i += Double.BYTES) {
                double sum = a.get(JAVA_DOUBLE_UNALIGNED, aAt + i) + b.get(JAVA_DOUBLE_UNALIGNED, bAt + i);
                to.set(JAVA_DOUBLE_UNALIGNED, at + i, sum);
            }
        } else {
            for (long i = 0; i < PIECE; i += Long.BYTES) {
                long sum = a.get(JAVA_LONG_UNALIGNED, aAt + i) + b.get(JAVA_LONG_UNALIGNED, bAt + i);
                to.set(JAVA_LONG_UNALIGNED, at + i, sum);
            }
        }
        return true;
    }
}
