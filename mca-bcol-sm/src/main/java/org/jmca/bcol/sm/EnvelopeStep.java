package org.jmca.bcol.sm;

import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Step;

/**
 * Moves envelopes: a member posts its own in a slot, and reads those of the members that it needs. A slot is used again
 * two steps later, and by then all its readers have posted something since, so they have finished with it.
 */
final class EnvelopeStep implements Step {
    /** Up to this size every member reads every slot. Past it, that costs more than a second hop through member 0. */
    private static final int FLAT_LIMIT = 8;

    private final Board board;
    private Envelope envelope = new Envelope();
    private long number;
    private boolean mustPost;
    private int next;
    private int end;
    private boolean fanOutFollows;

    EnvelopeStep(Board board) {
        this.board = board;
    }

    Step exchange(Envelope contents) {
        board.exchanging();
        if (board.size <= FLAT_LIMIT) {
            return start(contents, true, board.size);
        }
        fanOutFollows = true;
        return fanIn(contents);
    }

    Step fanIn(Envelope contents) {
        return start(contents, board.me != 0, board.me == 0 ? board.size : 0);
    }

    Step fanOut(Envelope contents) {
        return start(contents, board.me == 0, board.me == 0 ? 0 : 1);
    }

    @Override
    public State advance() {
        if (!board.isReady()) {
            return State.WAITING;
        }
        if (mustPost) {
            post();
        }
        for (; next < end; next++) {
            if (!take(next)) {
                return State.WAITING;
            }
        }
        if (end == board.size) {
            board.heardFromAll();
        }
        if (fanOutFollows) {
            fanOutFollows = false;
            return fanOut(envelope).advance();
        }
        return State.DONE;
    }

    private Step start(Envelope contents, boolean post, int readBelow) {
        envelope = contents;
        number++;
        mustPost = post;
        next = 0;
        end = readBelow;
        return this;
    }

    private void post() {
        mustPost = false;
        long slot = board.slot(board.me, number);
        envelope.writeTo(board.memory, slot + Long.BYTES);
        board.publish(slot, number);
    }

    /** All merge in member order. The first two may start from their own envelopes, since merging commutes. */
    private boolean take(int member) {
        boolean startsFromOwn = board.me < 2 && end > 1;
        if (member == board.me && startsFromOwn) {
            return true;
        }
        long slot = board.slot(member, number);
        if (board.read(slot) != number) {
            return false;
        }
        if (member == 0 && !startsFromOwn) {
            envelope.readFrom(board.memory, slot + Long.BYTES);
        } else {
            envelope.merge(board.memory, slot + Long.BYTES);
        }
        return true;
    }
}
