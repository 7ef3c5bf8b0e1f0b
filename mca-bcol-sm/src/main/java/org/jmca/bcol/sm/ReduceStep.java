package org.jmca.bcol.sm;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Copies;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reducer;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.job.Heap;

/**
 * Reductions and scans. Each member owns a share of the elements: it reads that share from every source and writes the
 * results to every destination, so each result is computed once, in member order.
 *
 * <p>Where any memory is not symmetric, shares go a piece at a time, in a pipeline. In one round a member takes the last
 * round's results from the others' stages, reduces the current piece of its share, and stages the next piece of theirs.
 */
final class ReduceStep extends DataStep {
    /** The note of a member into whose destination nobody else writes. */
    private static final long UNWANTED = Heap.NOWHERE - 1;

    private final Reducer reducer;
    private final Places sources;
    private final Places destinations;

    private Reduction reduction = new Reduction(ElementType.LONG, Operator.SUM);
    private Results results = Results.TOTAL;
    private long share;
    private long piece;

    /** Whether the destination of some other member is filled from this member's stage. */
    private boolean stagesResults;

    /** What a member's destination gets. */
    enum Results {
        TOTAL,
        OWN_SHARE,
        UP_TO_OWN,
        BEFORE_OWN
    }

    ReduceStep(Board board, EnvelopeStep envelopes, Reducer reducer) {
        super(board, envelopes);
        this.reducer = reducer;
        this.sources = new Places(Board.SOURCE);
        this.destinations = new Places(Board.DESTINATION);
    }

    /** A member that passes an empty destination gets no result. */
    Step start(MemorySegment to, MemorySegment from, Reduction how, Results which) {
        restart(to, from);
        reduction = how;
        results = which;
        share = which == Results.OWN_SHARE ? to.byteSize() : Math.ceilDiv(from.byteSize(), board.size * LINE) * LINE;
        piece = Math.min(share, board.stageSize / 2 / board.size / LINE * LINE);
        return this;
    }

    @Override
    void announce() {
        long location = locateSource();
        boolean wanted = destination.byteSize() > 0 && results != Results.OWN_SHARE;
        board.setNote(Board.SOURCE, location);
        board.setNote(Board.DESTINATION, wanted ? board.module.locate(destination) : UNWANTED);
        if (location == Heap.NOWHERE) {
            stageSource(0);
        }
    }

    @Override
    boolean run(long round) {
        if (round == 0) {
            readNotes();
        }
        long done = round * piece;
        if (round > 0 && destinations.isStaged(board.me)) {
            takeResults(done - piece);
        }
        if (done >= share) {
            return false;
        }
        long size = sizeOfPiece(board.me, done);
        for (long at = 0; at < size; at += Reducer.TILE_BYTES) {
            reduceTile(done, at, (int) Math.min(Reducer.TILE_BYTES, size - at));
        }
        if (sources.isStaged(board.me)) {
            stageSource(done + piece);
        }
        return true;
    }

    private void readNotes() {
        int staged = sources.read();
        int stagedDestinations = destinations.read();
        stagesResults = stagedDestinations > (destinations.isStaged(board.me) ? 1 : 0);
        if (staged + stagedDestinations == 0) {
            piece = share;
        }
    }

    private void stageSource(long done) {
        for (int owner = 0; owner < board.size; owner++) {
            long size = sizeOfPiece(owner, done);
            if (owner != board.me && size > 0) {
                long stage = board.outbox(Board.SOURCE) + owner * piece;
                Copies.copy(source, owner * share + done, board.memory, stage, size);
            }
        }
    }

    private void takeResults(long done) {
        for (int owner = 0; owner < board.size; owner++) {
            long size = sizeOfPiece(owner, done);
            if (owner != board.me && size > 0) {
                long stage = board.inbox(owner, Board.DESTINATION) + resultOffset(board.me);
                Copies.copy(board.memory, stage, destination, owner * share + done, size);
            }
        }
    }

    private void reduceTile(long done, long at, int size) {
        reducer.load(reduction, operand(0), operandOffset(0, done) + at, size);
        if (results == Results.UP_TO_OWN) {
            store(0, done, at);
        }
        for (int member = 1; member < board.size; member++) {
            // Read first: the destination may be this very source.
            reducer.fetch(operand(member), operandOffset(member, done) + at);
            if (results == Results.BEFORE_OWN) {
                store(member, done, at);
            }
            reducer.fold();
            if (results == Results.UP_TO_OWN) {
                store(member, done, at);
            }
        }
        if (results == Results.OWN_SHARE) {
            reducer.store(destination, done + at);
        } else if (results == Results.TOTAL) {
            storeTotal(done, at);
        }
    }

    /** All members that take the total from the stage take the same copy. */
    private void storeTotal(long done, long at) {
        if (stagesResults) {
            reducer.store(board.memory, board.outbox(Board.DESTINATION) + at);
        }
        for (int member = 0; member < board.size; member++) {
            if (member == board.me || !destinations.isStaged(member)) {
                store(member, done, at);
            }
        }
    }

    private void store(int member, long done, long at) {
        long location = destinations.locations[member];
        long position = board.me * share + done + at;
        if (location == UNWANTED) {
            return;
        }
        if (member == board.me) {
            reducer.store(destination, position);
        } else if (location == Heap.NOWHERE) {
            reducer.store(board.memory, board.outbox(Board.DESTINATION) + resultOffset(member) + at);
        } else {
            reducer.store(destinations.segments[member], Heap.offsetOf(location) + position);
        }
    }

    private MemorySegment operand(int member) {
        return member == board.me ? source : sources.segments[member];
    }

    /** Where the current piece of this member's share lies in {@link #operand}. */
    private long operandOffset(int member, long done) {
        long position = board.me * share + done;
        if (member == board.me) {
            return position;
        }
        return sources.isStaged(member)
                ? board.inbox(member, Board.SOURCE) + board.me * piece
                : Heap.offsetOf(sources.locations[member]) + position;
    }

    /** Where a member's results lie in a stage. */
    private long resultOffset(int member) {
        return results == Results.TOTAL ? 0 : member * piece;
    }

    /** It is negative past the end of a share. The last shares may be short, or empty. */
    private long sizeOfPiece(int owner, long done) {
        return Math.min(piece, Math.min(share, source.byteSize() - owner * share) - done);
    }

    /** Where every member's source, or destination, can be reached. */
    private final class Places {
        final int note;
        final long[] locations = new long[board.size];
        final MemorySegment[] segments = new MemorySegment[board.size];

        Places(int note) {
            this.note = note;
        }

        /** Returns how many are staged. */
        int read() {
            int staged = 0;
            for (int member = 0; member < board.size; member++) {
                locations[member] = board.note(member, note);
                segments[member] = locations[member] < 0 ? board.memory : board.segmentAt(member, locations[member]);
                staged += isStaged(member) ? 1 : 0;
            }
            return staged;
        }

        boolean isStaged(int member) {
            return locations[member] == Heap.NOWHERE;
        }
    }
}
