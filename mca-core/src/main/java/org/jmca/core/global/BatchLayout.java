package org.jmca.core.global;

/**
 * Where each PE's batch lies in a round's memory. A counting sort would read the indices twice. A round is mostly like
 * the one before, though, so this keeps the layout, with room to spare, and counts while it places. Only if a batch
 * outgrows its room does it lay them out anew and place them again.
 */
final class BatchLayout {
    /** The words that a round's batches need for each of its indices. */
    static final int ROOM = 2;

    private final Distribution distribution;
    private final int capacity;

    /** One for each PE, and the end of the last one's room. */
    private final int[] starts;

    private final int[] ends;

    /** For rounds of up to that many indices. */
    BatchLayout(Distribution distribution, int longestRound) {
        this.distribution = distribution;
        this.capacity = ROOM * longestRound;
        this.starts = new int[distribution.nPes + 1];
        this.ends = new int[distribution.nPes];
        layOut(0);
    }

    /** Gives each of {@code count} indices, from {@code indices[from]} on, a place in its owner's batch. */
    void place(long[] indices, int from, int count, long[] places) {
        assign(indices, from, count, places);
        if (hasOverflowed()) {
            layOut(count);
            assign(indices, from, count, places);
        }
    }

    int start(int pe) {
        return starts[pe];
    }

    int length(int pe) {
        return ends[pe] - starts[pe];
    }

    /** This loop does not move the indices too, since stores to places that it has just loaded would stall it. */
    private void assign(long[] indices, int from, int count, long[] places) {
        System.arraycopy(starts, 0, ends, 0, ends.length);
        for (int i = 0; i < count; i++) {
            places[i] = ends[distribution.ownerOf(indices[from + i])]++;
        }
    }

    private boolean hasOverflowed() {
        for (int pe = 0; pe < ends.length; pe++) {
            if (ends[pe] > starts[pe + 1]) {
                return true;
            }
        }
        return false;
    }

    /** Each batch gets room for its present length, and an equal share of the rest. */
    private void layOut(int count) {
        int spare = (capacity - count) / ends.length;
        int start = 0;
        for (int pe = 0; pe < ends.length; pe++) {
            int room = length(pe) + spare;
            starts[pe] = start;
            start += room;
        }
        starts[ends.length] = start;
    }
}
