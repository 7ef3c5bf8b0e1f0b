package org.jmca.bcol.sm;

import org.jmca.spi.bcol.Step;

/**
 * A step that moves data in phases, with a meeting of all members between one and the next. In the first phase members
 * write their notes. There are at least two meetings, so nobody still reads the notes when a later step writes them;
 * and stages are written only after the first, when everybody has left the step before.
 */
abstract class DataStep implements Step {
    /** Shares of work end on cache lines, so that no two members write the same one. */
    static final long LINE = 64;

    final Board board;
    private long phase;

    DataStep(Board board) {
        this.board = board;
    }

    /** Runs a phase, counted from 0, and returns whether a meeting and another phase follow. */
    abstract boolean run(long phase);

    final Step restart() {
        phase = 0;
        return this;
    }

    @Override
    public final State advance() {
        if (phase == 0 ? !board.isReady() : !board.allArrived()) {
            return State.WAITING;
        }
        if (!run(phase++)) {
            return State.DONE;
        }
        board.arrive();
        return State.WORKED;
    }
}
