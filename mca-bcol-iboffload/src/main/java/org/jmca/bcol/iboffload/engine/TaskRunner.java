package org.jmca.bcol.iboffload.engine;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.flow.CorruptMessage;
import org.jmca.bcol.iboffload.flow.Fragment;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Reduction;
import org.jspecify.annotations.Nullable;

/** Does what single tasks say, for one group. */
final class TaskRunner {
    /** The number of the current step, which its messages carry. */
    long step;

    /** Grows with everything that is done. */
    long work;

    /** The pieces that transports are still reading. */
    int loans;

    /** Whether the last task stopped because its transport was full, which no event ends. */
    boolean refused;

    /** Whether the step moves envelopes, and not data. */
    boolean exchanging;

    @Nullable
    Envelope envelope;

    @Nullable
    Reduction reduction;

    private final Engine engine;

    TaskRunner(Engine engine) {
        this.engine = engine;
    }

    /** Goes on with a task, and says whether later ones may run. */
    boolean run(Task task) {
        refused = false;
        return switch (task.action.type) {
            case SEND -> task.queue == Queue.LARGE ? sendLarge(task) : sendSmall(task);
            case WAIT -> task.moved == task.length || (task.queue != Queue.LARGE && takeEarly(task));
            case CALC -> calculate(task);
        };
    }

    /** Gives a wait its message, which has cost a credit. */
    void deliver(Task wait, long itsStep, MemorySegment buffer, long offset, int length) {
        checkStep(wait, itsStep);
        if (wait.queue == Queue.BARRIER) {
            if (wait.action == Task.Action.WAIT_MERGE) {
                envelope().merge(buffer, offset);
            } else {
                envelope().readFrom(buffer, offset);
            }
            wait.moved = wait.length;
            work++;
        } else if (length == wait.length) {
            store(wait, buffer, offset, length);
        } else {
            throw new CorruptMessage(wait.link().pe, "it has " + length + " bytes instead of " + wait.length);
        }
        wait.link().consumed(wait.queue);
    }

    /** Gives a large wait its next piece, from the transport's buffer or in its {@linkplain #placeOf place}. */
    void deliverPiece(Task wait, long itsStep, long position, MemorySegment buffer, long offset, int length) {
        checkPiece(wait, itsStep, position, length);
        store(wait, buffer, offset, length);
        if (wait.moved == wait.length) {
            wait.link().receiving.remove();
        }
    }

    /** Where a transport may put a large wait's next piece, if it needs no more than that. */
    @Nullable
    MemorySegment placeOf(Task wait, long itsStep, long position, int length) {
        checkPiece(wait, itsStep, position, length);
        if (!wait.data.scope().isAlive()) {
            throw new IllegalStateException("a collective's destination was freed before the collective ended");
        }
        boolean plain = wait.action == Task.Action.WAIT_DATA && wait.data.isNative();
        return plain && engine.settings.useUserBuffers ? wait.data.asSlice(position, length) : null;
    }

    private void checkPiece(Task wait, long itsStep, long position, int length) {
        checkStep(wait, itsStep);
        long rest = wait.length - wait.moved;
        if (position != wait.moved || length > rest || (length < rest && length % Long.BYTES != 0)) {
            throw new CorruptMessage(
                    wait.link().pe,
                    "it has " + length + " bytes for position " + position + ", but " + rest + " are due at "
                            + wait.moved);
        }
    }

    void returned(Task send) {
        loans--;
        send.fragment().loans--;
        send.fragment().release();
    }

    private boolean sendSmall(Task send) {
        Fragment fragment = send.fragment();
        if (fragment.length == 0) {
            fill(send, (int) send.length);
        }
        if (!send.link().trySend(send.queue, step, 0, fragment.memory, 0, fragment.length)) {
            refused = true;
            return false;
        }
        send.link().window(send.queue).spend();
        work++;
        return true;
    }

    private boolean sendLarge(Task send) {
        PeerQueues link = send.link();
        if (link.ready == 0) {
            return false;
        }
        Fragment fragment = send.fragment();
        long room = fragment.owner == Fragment.Owner.POOL ? fragment.memory.byteSize() : engine.settings.maxFragment;
        long most = Math.min(link.maxPayload(), room);
        while (send.moved < send.length) {
            int length = (int) Math.min(most, send.length - send.moved);
            if (fragment.position != send.moved || fragment.length != length) {
                if (fragment.owner == Fragment.Owner.POOL && fragment.loans > 0) {
                    return false;
                }
                fill(send, length);
            }
            if (!sendPiece(send, fragment)) {
                refused = true;
                return false;
            }
            send.moved += length;
            work++;
        }
        link.ready--;
        return true;
    }

    private boolean sendPiece(Task send, Fragment fragment) {
        boolean callers = fragment.owner == Fragment.Owner.CALLER;
        long offset = callers ? send.moved : 0;
        if (callers && !engine.settings.useUserBuffers) {
            return send.link().trySend(Queue.LARGE, step, send.moved, fragment.memory, offset, fragment.length);
        }
        // Counted first, since the loan may be back before the call returns.
        loans++;
        fragment.retain().loans++;
        if (send.link().tryLend(step, send.moved, fragment.memory, offset, fragment.length, send)) {
            return true;
        }
        returned(send);
        return false;
    }

    /** Puts the send's next bytes into its fragment. It happens once, however often the transport refuses them. */
    private void fill(Task send, int length) {
        Fragment fragment = send.fragment();
        fragment.position = send.moved;
        fragment.length = length;
        switch (send.action) {
            case SEND_POOLED -> {
                envelope().writeTo(fragment.memory, 0);
                fragment.length = envelope().size();
            }
            case SEND_PACKED -> MemorySegment.copy(send.data, send.moved, fragment.memory, 0, length);
            case SEND_CALC -> combine(send, fragment.memory, 0, send.left, send.moved, length);
            case SEND_ZERO_COPY_CALC -> combine(send, send.data, send.moved, send.left, send.moved, length);
            default -> {}
        }
    }

    private boolean takeEarly(Task wait) {
        Fragment early = wait.link().window(wait.queue).early.poll();
        if (early == null) {
            return false;
        }
        deliver(wait, early.step, early.memory, 0, early.length);
        early.release();
        return true;
    }

    private void store(Task wait, MemorySegment buffer, long offset, int length) {
        if (wait.action == Task.Action.WAIT_COMBINE) {
            combine(wait, wait.data, wait.moved, buffer, offset, length);
        } else if (wait.action == Task.Action.WAIT_COMBINE_RIGHT) {
            engine.reducer.combine(
                    requireNonNull(reduction), wait.data, wait.moved, wait.left, wait.moved, buffer, offset, length);
        } else if (!wait.data.isNative() || buffer.address() + offset != wait.data.address() + wait.moved) {
            MemorySegment.copy(buffer, offset, wait.data, wait.moved, length);
        }
        wait.moved += length;
        work++;
    }

    private boolean calculate(Task calc) {
        switch (calc.action) {
            case MERGE_SENT -> envelope().merge(calc.fragment().memory, 0);
            case COMBINE -> combine(calc, calc.data, 0, calc.left, 0, calc.length);
            default -> MemorySegment.copy(calc.left, 0, calc.data, 0, calc.length);
        }
        work++;
        return true;
    }

    /** Combines an operand with the next bytes of the task's right one. */
    private void combine(Task task, MemorySegment into, long offset, MemorySegment left, long from, long length) {
        engine.reducer.combine(requireNonNull(reduction), into, offset, left, from, task.right, task.moved, length);
    }

    private void checkStep(Task wait, long itsStep) {
        if (itsStep != step) {
            throw new CorruptMessage(wait.link().pe, "it belongs to step " + itsStep + ", not to step " + step);
        }
    }

    private Envelope envelope() {
        return requireNonNull(envelope);
    }
}
