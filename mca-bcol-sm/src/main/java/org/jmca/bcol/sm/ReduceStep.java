package org.jmca.bcol.sm;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reducer;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.job.Heap;

/**
 * Reductions and scans. Each member takes a share of the elements, reads it from every source and writes the results to
 * every destination, so each result is computed once, in member order. Memory outside the symmetric heap is stood in
 * for by its owner's stages, a round at a time: the first for the source, the second for the destination.
 */
final class ReduceStep extends DataStep {
    /** The note of a member that gets no result. */
    private static final long UNWANTED = Heap.NOWHERE - 1;

    private final Reducer reducer = new Reducer();
    private final Places sources;
    private final Places destinations;
    private MemorySegment source = MemorySegment.NULL;
    private MemorySegment destination = MemorySegment.NULL;
    private Reduction reduction = new Reduction(ElementType.LONG, Operator.SUM);
    private Results results = Results.TOTAL;
    private long roundSize;
    private boolean staged;

    /** What a member's destination gets. */
    enum Results {
        TOTAL,
        UP_TO_OWN,
        BEFORE_OWN
    }

    ReduceStep(Board board) {
        super(board);
        this.sources = new Places(Board.SOURCE);
        this.destinations = new Places(Board.DESTINATION);
    }

    /** A member that passes an empty destination gets no result. */
    Step start(MemorySegment to, MemorySegment from, Reduction how, Results which) {
        destination = to;
        source = from;
        reduction = how;
        results = which;
        return restart();
    }

    @Override
    boolean run(long phase) {
        if (phase == 0) {
            board.setNote(Board.SOURCE, board.module.locate(source));
            board.setNote(Board.DESTINATION, destination.byteSize() == 0 ? UNWANTED : board.module.locate(destination));
            return true;
        }
        if (phase == 1) {
            sources.read();
            destinations.read();
            staged = sources.anyStaged() || destinations.anyStaged();
            roundSize = staged ? board.stageSize : source.byteSize();
        }
        if (!staged) {
            return phase == 1 ? reduceShare(0) : finish();
        }
        long start = (phase - 1) / 2 * roundSize;
        return phase % 2 == 0 ? reduceShare(start) : swapStages(start);
    }

    /** Takes the last round's results from the stage, and puts this round's source there. */
    private boolean swapStages(long start) {
        if (start > 0 && destinations.isStaged(board.me)) {
            long last = start - roundSize;
            MemorySegment.copy(board.memory, destinations.offset(board.me, last), destination, last, sizeOfRound(last));
        }
        if (start > 0 && start >= source.byteSize()) {
            return finish();
        }
        if (sources.isStaged(board.me)) {
            MemorySegment.copy(source, start, board.memory, sources.offset(board.me, start), sizeOfRound(start));
        }
        return true;
    }

    private boolean reduceShare(long start) {
        long size = sizeOfRound(start);
        long share = Math.ceilDiv(size, board.size * LINE) * LINE;
        long end = Math.min(size, (board.me + 1) * share);
        for (long at = board.me * share; at < end; at += Reducer.TILE_BYTES) {
            reduceTile(start, at, (int) Math.min(Reducer.TILE_BYTES, end - at));
        }
        return true;
    }

    private void reduceTile(long start, long at, int size) {
        reducer.load(reduction, sources.segments[0], sources.offset(0, start) + at, size);
        if (results == Results.UP_TO_OWN) {
            store(0, start, at);
        }
        for (int member = 1; member < board.size; member++) {
            // Read first: the destination may be this very source.
            reducer.fetch(sources.segments[member], sources.offset(member, start) + at);
            if (results == Results.BEFORE_OWN) {
                store(member, start, at);
            }
            reducer.fold();
            if (results == Results.UP_TO_OWN) {
                store(member, start, at);
            }
        }
        for (int member = 0; results == Results.TOTAL && member < board.size; member++) {
            store(member, start, at);
        }
    }

    private void store(int member, long start, long at) {
        if (destinations.locations[member] != UNWANTED) {
            reducer.store(destinations.segments[member], destinations.offset(member, start) + at);
        }
    }

    private long sizeOfRound(long start) {
        return Math.min(roundSize, source.byteSize() - start);
    }

    private boolean finish() {
        source = MemorySegment.NULL;
        destination = MemorySegment.NULL;
        return false;
    }

    /** Where every member's source, or destination, can be reached. */
    private final class Places {
        final int note;
        final long[] locations = new long[board.size];
        final MemorySegment[] segments = new MemorySegment[board.size];

        Places(int note) {
            this.note = note;
        }

        void read() {
            for (int member = 0; member < board.size; member++) {
                locations[member] = board.note(member, note);
                segments[member] = locations[member] < 0 ? board.memory : board.segmentAt(member, locations[member]);
            }
        }

        boolean isStaged(int member) {
            return locations[member] == Heap.NOWHERE;
        }

        boolean anyStaged() {
            for (int member = 0; member < board.size; member++) {
                if (isStaged(member)) {
                    return true;
                }
            }
            return false;
        }

        /** The offset, in the member's segment, of the round that begins at {@code start}. */
        long offset(int member, long start) {
            return isStaged(member) ? board.stage(member, note) : Heap.offsetOf(locations[member]) + start;
        }
    }
}
