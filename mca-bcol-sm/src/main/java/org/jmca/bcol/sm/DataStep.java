package org.jmca.bcol.sm;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.job.Heap;
import org.jspecify.annotations.Nullable;

/**
 * A step that moves data in rounds, each of which follows a meeting of all members. Before the first meeting a member
 * writes its notes and stages the first piece of its source, so a step on little data is over after that one. The
 * exchange that opens a collective can be that meeting.
 */
abstract class DataStep implements Step {
    /** Shares of work end on cache lines, so that no two members write the same one. */
    static final long LINE = 64;

    /** Staging a source up to this size costs less than the extra meeting after which others have finished with it. */
    static final long ALWAYS_STAGED = 4 << 10;

    private static final long UNANNOUNCED = -1;

    final Board board;
    MemorySegment source = MemorySegment.NULL;
    MemorySegment destination = MemorySegment.NULL;

    private final EnvelopeStep envelopes;
    private @Nullable Envelope opening;
    private long round;

    DataStep(Board board, EnvelopeStep envelopes) {
        this.board = board;
        this.envelopes = envelopes;
    }

    /** Fills this member's outbox for the first meeting. It writes to no other memory. */
    abstract void announce();

    /** Runs a round, counted from 0, and returns whether a meeting and another round follow. */
    abstract boolean run(long round);

    final void restart(MemorySegment to, MemorySegment from) {
        destination = to;
        source = from;
        round = UNANNOUNCED;
    }

    /** Makes an exchange of the envelope this step's first meeting. A mismatch ends the step there. */
    final Step openWith(Envelope envelope) {
        opening = envelope;
        return this;
    }

    /** Where the others can read the source, or {@link Heap#NOWHERE} if it is to be staged. */
    final long locateSource() {
        return source.byteSize() <= ALWAYS_STAGED ? Heap.NOWHERE : board.module.locate(source);
    }

    @Override
    public final State advance() {
        if (round == UNANNOUNCED) {
            if (!board.isReady()) {
                return State.WAITING;
            }
            begin();
        }
        Envelope envelope = opening;
        if (envelope == null ? !board.allArrived() : envelopes.advance() != State.DONE) {
            return State.WAITING;
        }
        opening = null;
        if ((envelope != null && envelope.mismatch() != null) || !run(round++)) {
            restart(MemorySegment.NULL, MemorySegment.NULL);
            return State.DONE;
        }
        board.arrive();
        return State.WORKED;
    }

    private void begin() {
        announce();
        round = 0;
        if (opening == null) {
            board.arrive();
        } else {
            envelopes.exchange(opening);
        }
    }
}
