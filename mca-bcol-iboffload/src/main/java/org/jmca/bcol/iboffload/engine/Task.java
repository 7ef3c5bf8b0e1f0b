package org.jmca.bcol.iboffload.engine;

import static java.util.Objects.requireNonNull;

import org.jmca.bcol.iboffload.algorithm.Range;
import org.jmca.bcol.iboffload.flow.Fragment;
import org.jmca.bcol.iboffload.flow.Pools;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.spi.btl.Completion;
import org.jspecify.annotations.Nullable;

/** One send, wait or calc. Tasks are reused, so that an exchange allocates nothing. */
final class Task implements Completion {
    /** What kind of task it is. */
    enum Type {
        /** Holds later tasks until the transport has accepted a message. */
        SEND,
        /** Holds later tasks until a message has arrived. */
        WAIT,
        /** Works on local memory. */
        CALC
    }

    /** What a task does. A send's action is the kind of its fragment. */
    enum Action {
        /** Sends the envelope, from a pooled fragment. */
        SEND_POOLED(Type.SEND),
        /** Sends {@code data}, which transports may not use directly, through a pooled fragment. */
        SEND_PACKED(Type.SEND),
        /** Sends {@code data} from where it is. */
        SEND_ZERO_COPY(Type.SEND),
        /** Sends {@code left} combined with {@code right}, through a pooled fragment. */
        SEND_CALC(Type.SEND),
        /** Combines {@code left} and {@code right} into {@code data}, and sends that from where it is. */
        SEND_ZERO_COPY_CALC(Type.SEND),
        /** Replaces the envelope. */
        WAIT_ENVELOPE(Type.WAIT),
        /** Merges into the envelope. */
        WAIT_MERGE(Type.WAIT),
        /** Fills {@code data}. */
        WAIT_DATA(Type.WAIT),
        /** Fills {@code data} with what arrives, combined with {@code right}. */
        WAIT_COMBINE(Type.WAIT),
        /** Fills {@code data} with {@code left}, combined with what arrives. */
        WAIT_COMBINE_RIGHT(Type.WAIT),
        /** Merges the envelope as this list sent it into the envelope as it is now. */
        MERGE_SENT(Type.CALC),
        /** Copies {@code left} to {@code data}. */
        COPY(Type.CALC),
        /** Combines {@code left} and {@code right} into {@code data}. */
        COMBINE(Type.CALC);

        final Type type;

        Action(Type type) {
            this.type = type;
        }
    }

    private final Request request;

    Action action = Action.COPY;
    Queue queue = Queue.REGULAR;
    final Range data = new Range();
    final Range left = new Range();
    final Range right = new Range();

    /** The bytes to move, and those that have been. An envelope counts as one. */
    long length;

    long moved;

    /** Whether a large wait's memory may be filled while earlier lists still run. */
    boolean ahead;

    /** Whether the peer may fill this large wait. */
    boolean opened;

    /** The earlier task of its list whose fragment it shares. */
    @Nullable
    Task sharesWith;

    @Nullable
    PeerQueues link;

    @Nullable
    Fragment fragment;

    Task(Request request) {
        this.request = request;
    }

    PeerQueues link() {
        return requireNonNull(link);
    }

    Fragment fragment() {
        return requireNonNull(fragment);
    }

    boolean isLargeWait() {
        return action.type == Type.WAIT && queue == Queue.LARGE;
    }

    boolean needsCredit() {
        return action.type == Type.SEND && queue != Queue.LARGE;
    }

    boolean sendsInPlace() {
        return action == Action.SEND_ZERO_COPY || action == Action.SEND_ZERO_COPY_CALC;
    }

    /** The free list that this send's fragment comes from. */
    int pool() {
        return sendsInPlace() ? Pools.DESCRIPTORS : queue.index;
    }

    /** Lets go of the fragment and of the caller's memory. */
    void clear() {
        if (fragment != null) {
            fragment.release();
            fragment = null;
        }
        data.clear();
        left.clear();
        right.clear();
        sharesWith = null;
        moved = 0;
        ahead = false;
        opened = false;
    }

    /** A transport has finished with a piece that this task lent it. */
    @Override
    public void complete(long value) {
        request.returned(this);
    }
}
