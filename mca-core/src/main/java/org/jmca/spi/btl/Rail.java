package org.jmca.spi.btl;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Remote memory access to one peer over one pair of ports. The threading rules are those of {@link Endpoint}, and a
 * method returns false, having done nothing, when there is no room or no connection yet.
 *
 * <p>An operation takes effect after earlier puts on its rail, and an atomic after earlier atomics on its rail. Nothing
 * else is ordered, active messages included. No aligned element of up to 8 bytes is seen in part. Local memory may be
 * any kind of segment that all threads can access.
 */
public interface Rail {
    /** The most bytes that one put or get of this local memory can move: a multiple of 8. */
    int maxTransfer(MemorySegment local);

    /** Its rate in Mbit/s, or 0 if that is unknown. Large transfers are striped in proportion to it. */
    default int speed() {
        return 0;
    }

    /**
     * Writes to the peer's heap.
     *
     * @param released run when the source may change. With null, the source is not used after the call, and the length
     *     is at most {@link Endpoint#MIN_PAYLOAD}.
     */
    boolean tryPut(
            int segment, long offset, MemorySegment source, long from, int length, @Nullable Completion released);

    /** Reads from the peer's heap, and runs {@code arrived} when the destination is filled. */
    boolean tryGet(int segment, long offset, MemorySegment destination, long from, int length, Completion arrived);

    /** Runs {@code done} when all earlier operations on this rail have taken effect and run their completions. */
    boolean tryFlush(Completion done);

    /**
     * Whether this rail has atomics, and they are atomic against those of every other PE's first rail to the same peer.
     * They need not be atomic against a CPU's.
     */
    boolean hasAtomics();

    /** Adds to an aligned 64-bit word. The completion, if any, gets the old value. */
    boolean tryFetchAdd(int segment, long offset, long value, @Nullable Completion fetched);

    /** Replaces an aligned 64-bit word if it is as expected. The completion gets the old value. */
    boolean tryCompareSwap(int segment, long offset, long expected, long value, Completion fetched);
}
