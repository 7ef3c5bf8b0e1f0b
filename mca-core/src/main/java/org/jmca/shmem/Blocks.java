package org.jmca.shmem;

import org.jmca.core.team.UnevenCollectives;
import org.jmca.spi.bcol.ElementType;

/**
 * What a collective has received into a new array: a block from each rank, end to end in rank order.
 *
 * @param <A> the array type of the elements, such as {@code long[]}
 */
public final class Blocks<A> {
    private final Span<A> all;

    /** Where each rank's block starts, and after them the length of the array. */
    private final long[] starts;

    Blocks(ElementType type, UnevenCollectives.Result result) {
        long[] counts = result.counts();
        all = new Span<>(type, result.array());
        starts = new long[counts.length + 1];
        for (int rank = 0; rank < counts.length; rank++) {
            starts[rank + 1] = starts[rank] + counts[rank];
        }
    }

    /** All blocks, in an array of exactly their length. It is the caller's, and not a copy. */
    @SuppressWarnings("unchecked")
    public A array() {
        return (A) all.memory.heapBase().orElseThrow();
    }

    /** How many elements came from that rank. */
    public long count(int rank) {
        if (rank < 0 || rank >= starts.length - 1) {
            throw new IndexOutOfBoundsException(
                    "there is no block from rank " + rank + ", since the ranks are 0 to " + (starts.length - 2));
        }
        return starts[rank + 1] - starts[rank];
    }

    /** Views the elements of {@link #array} that came from that rank. */
    public Span<A> from(int rank) {
        long count = count(rank);
        return all.slice(starts[rank], count);
    }

    /** The length, type and number of blocks, such as "8 longs in 3 blocks". */
    @Override
    public String toString() {
        return all + " in " + (starts.length - 1) + " blocks";
    }
}
