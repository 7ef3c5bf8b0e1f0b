package org.jmca.bcol.sm;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Copies;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reducer;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;

/**
 * Reductions and scans of little data, in one meeting: every member stages its source, and combines by itself those
 * that its result needs, in member order.
 */
final class ShortReduceStep extends DataStep {
    /** Past this much from all other members together, {@link ReduceStep}'s split of the work wins back its meeting. */
    private static final long MOST_READ = 16 << 10;

    private final Reducer reducer;
    private Reduction reduction = new Reduction(ElementType.LONG, Operator.SUM);
    private int operands;
    private long offset;

    ShortReduceStep(Board board, EnvelopeStep envelopes, Reducer reducer) {
        super(board, envelopes);
        this.reducer = reducer;
    }

    boolean suits(MemorySegment from) {
        return from.byteSize() <= Math.min(board.stageSize, MOST_READ / (board.size - 1));
    }

    /** The destination gets the combination of that many first members' sources, from an offset on. */
    Step start(MemorySegment to, MemorySegment from, Reduction how, int members, long at) {
        restart(to, from);
        reduction = how;
        operands = members;
        offset = at;
        return this;
    }

    @Override
    void announce() {
        Copies.copy(source, 0, board.memory, board.outbox(Board.SOURCE), source.byteSize());
    }

    @Override
    boolean run(long round) {
        for (long at = 0; at < destination.byteSize(); at += Reducer.TILE_BYTES) {
            int size = (int) Math.min(Reducer.TILE_BYTES, destination.byteSize() - at);
            reducer.load(reduction, memoryOf(0), startOf(0) + at, size);
            for (int member = 1; member < operands; member++) {
                reducer.fetch(memoryOf(member), startOf(member) + at);
                reducer.fold();
            }
            reducer.store(destination, at);
        }
        return false;
    }

    private MemorySegment memoryOf(int member) {
        return member == board.me ? source : board.memory;
    }

    private long startOf(int member) {
        return member == board.me ? offset : board.inbox(member, Board.SOURCE) + offset;
    }
}
