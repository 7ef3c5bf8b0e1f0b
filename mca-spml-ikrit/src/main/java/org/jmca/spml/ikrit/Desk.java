package org.jmca.spml.ikrit;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The shared memory at which one neighbour at a time, the caller, offers a PE a share of a copy. The copy is cut into
 * chunks. The caller takes them from the front and the PE's helpers from the back, so that each keeps to its own end,
 * and to its own cache, from one copy to the next.
 *
 * <p>The caller stays until every chunk that a helper took is reported. So a helper takes first and reads the offer
 * afterwards, when it cannot change.
 */
record Desk(MemorySegment memory) {
    static final long SIZE = 256;
    /** A helper sees what it waits for only between chunks, so one takes a few microseconds. */
    static final long CHUNK = 32 << 10;

    static final int NO_CHUNK = -1;

    private static final VarHandle LONG = JAVA_LONG.varHandle();
    /** The chunks that nobody has taken: the first in the upper half, and the one after the last in the lower. */
    private static final long LEFT = 0;
    /** The helpers' reports: all of them in the lower half, and those of failure in the upper. */
    private static final long REPORTS = 8;

    private static final long CALLER = 16;
    private static final long IS_PUT = 24;
    private static final long SOURCE = 32;
    private static final long DESTINATION = 40;
    private static final long LENGTH = 48;
    /** Apart from the rest, which would otherwise be pulled away by each caller that finds the desk taken. */
    private static final long TAKEN = 128;

    private static final long UPPER_ONE = 1L << Integer.SIZE;

    /** For a caller. If this succeeds, {@link #leave} must follow. */
    boolean tryEnter() {
        return LONG.compareAndSet(memory, TAKEN, 0L, 1L);
    }

    /** For the caller. The source and the destination are locations, each in its own PE's heap. */
    void offer(int caller, boolean isPut, long source, long destination, long length, int chunks) {
        memory.set(JAVA_LONG, REPORTS, 0);
        memory.set(JAVA_LONG, CALLER, caller);
        memory.set(JAVA_LONG, IS_PUT, isPut ? 1 : 0);
        memory.set(JAVA_LONG, SOURCE, source);
        memory.set(JAVA_LONG, DESTINATION, destination);
        memory.set(JAVA_LONG, LENGTH, length);
        LONG.setRelease(memory, LEFT, (long) chunks);
    }

    /**
     * For the caller: takes a quarter of what is left, and returns the chunk after its last. Large pieces keep a copy
     * that nobody helps with as fast as a plain one, and the small ones at the end let both sides finish together.
     */
    int takeFromFront() {
        while (true) {
            long left = (long) LONG.getAcquire(memory, LEFT);
            int count = Math.ceilDiv(lower(left) - upper(left), 4);
            if (LONG.compareAndSet(memory, LEFT, left, left + count * UPPER_ONE)) {
                return upper(left) + count;
            }
        }
    }

    /** For the caller: ends the offer, and returns the first of the chunks that helpers took. */
    int withdraw() {
        return lower((long) LONG.getAndSet(memory, LEFT, 0L));
    }

    int reports() {
        return lower((long) LONG.getAcquire(memory, REPORTS));
    }

    boolean anyFailed() {
        return upper((long) LONG.getAcquire(memory, REPORTS)) > 0;
    }

    void leave() {
        LONG.setRelease(memory, TAKEN, 0L);
    }

    boolean hasOffer() {
        long left = (long) LONG.getAcquire(memory, LEFT);
        return upper(left) < lower(left);
    }

    /** For a helper: returns a chunk, which it must {@link #report}, or {@link #NO_CHUNK}. */
    int takeFromBack() {
        for (long left; upper(left = (long) LONG.getAcquire(memory, LEFT)) < lower(left); ) {
            if (LONG.compareAndSet(memory, LEFT, left, left - 1)) {
                return lower(left) - 1;
            }
        }
        return NO_CHUNK;
    }

    void report(boolean copied) {
        long report = copied ? 1 : UPPER_ONE + 1;
        long _ = (long) LONG.getAndAdd(memory, REPORTS, report);
    }

    int caller() {
        return (int) memory.get(JAVA_LONG, CALLER);
    }

    boolean isPut() {
        return memory.get(JAVA_LONG, IS_PUT) != 0;
    }

    long source() {
        return memory.get(JAVA_LONG, SOURCE);
    }

    long destination() {
        return memory.get(JAVA_LONG, DESTINATION);
    }

    long length() {
        return memory.get(JAVA_LONG, LENGTH);
    }

    private static int upper(long word) {
        return (int) (word >>> Integer.SIZE);
    }

    private static int lower(long word) {
        return (int) word;
    }
}
