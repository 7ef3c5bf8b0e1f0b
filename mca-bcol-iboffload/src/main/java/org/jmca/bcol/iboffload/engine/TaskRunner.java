package org.jmca.bcol.iboffload.engine;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.flow.CorruptMessage;
import org.jmca.bcol.iboffload.flow.Fragment;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.spi.bcol.Copies;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.btl.Landing;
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

    /** Whether the exchange that runs beside this data step has yet to show that the members' calls match. */
    boolean tentative;

    /** The digest of the call, which the eager messages of a step beside an exchange carry. Otherwise 0. */
    long label;

    @Nullable
    Envelope envelope;

    @Nullable
    Reduction reduction;

    final UndoLog undoLog;

    private final Engine engine;

    TaskRunner(Engine engine) {
        this.engine = engine;
        undoLog = new UndoLog(engine.pools, 2L * engine.settings.eagerLimit);
    }

    /** Goes on with a task, and says whether later ones may run. */
    boolean run(Task task) {
        refused = false;
        return switch (task.action.type) {
            case SEND -> task.queue == Queue.LARGE ? sendLarge(task) : sendSmall(task);
            case WAIT -> task.moved == task.length || (task.queue != Queue.LARGE && takeEarly(task));
            case CALC -> mayWrite(task) && calculate(task);
        };
    }

    /** Whether a wait may take that message. A tentative step leaves alone those that another call has sent. */
    boolean accepts(Task wait, long itsStep, long itsLabel, int length) {
        return !tentative || (itsStep == step && itsLabel == label && length == wait.length && mayWrite(wait));
    }

    /** A tentative step writes only what it can undo. A task that may not write waits for the end of the exchange. */
    private boolean mayWrite(Task task) {
        return !tentative || undoLog.save(task.data);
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

    /** Gives a large wait its next piece, from the transport's buffer or in its {@linkplain #landing place}. */
    void deliverPiece(Task wait, long itsStep, long position, MemorySegment buffer, long offset, int length) {
        checkPiece(wait, itsStep, position, length);
        store(wait, buffer, offset, length);
        if (wait.moved == wait.length) {
            wait.link().receiving.remove();
        }
    }

    /** Names the place of a large wait's next piece, if that only has to be stored. */
    boolean landing(Task wait, long itsStep, long position, int length, Landing place) {
        checkPiece(wait, itsStep, position, length);
        if (!wait.data.memory.scope().isAlive()) {
            throw new IllegalStateException("a collective's destination was freed before the collective ended");
        }
        return wait.action == Task.Action.WAIT_DATA
                && engine.settings.useUserBuffers
                && place.at(wait.data.memory, wait.data.offset + position);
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
            if (send.action == Task.Action.SEND_ZERO_COPY_CALC && !mayWrite(send)) {
                return false;
            }
            fill(send, (int) send.length);
        }
        long offset = send.sendsInPlace() ? send.data.offset : 0;
        if (!send.link().trySend(send.queue, step, label, fragment.memory, offset, fragment.length)) {
            refused = true;
            return false;
        }
        send.link().window(send.queue).spend();
        work++;
        return true;
    }

    private boolean sendLarge(Task send) {
        PeerQueues link = send.link();
        if (tentative || !link.isReady(step)) {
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
        link.useReadiness();
        return true;
    }

    private boolean sendPiece(Task send, Fragment fragment) {
        boolean callers = fragment.owner == Fragment.Owner.CALLER;
        long offset = callers ? send.data.offset + send.moved : 0;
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
            case SEND_PACKED ->
                Copies.copy(send.data.memory, send.data.offset + send.moved, fragment.memory, 0, length);
            case SEND_CALC -> combine(send, fragment.memory, 0, length);
            case SEND_ZERO_COPY_CALC -> combine(send, send.data.memory, send.data.offset + send.moved, length);
            default -> {}
        }
    }

    private boolean takeEarly(Task wait) {
        Fragment early = wait.link().window(wait.queue).early.peek();
        if (early == null || !accepts(wait, early.step, early.label, early.length)) {
            return false;
        }
        wait.link().window(wait.queue).early.remove();
        deliver(wait, early.step, early.memory, 0, early.length);
        early.release();
        return true;
    }

    /** A piece that has landed in its place comes with the wait's own memory as its buffer. */
    private void store(Task wait, MemorySegment buffer, long offset, int length) {
        MemorySegment into = wait.data.memory;
        long at = wait.data.offset + wait.moved;
        if (wait.action == Task.Action.WAIT_COMBINE) {
            engine.reducer.combine(
                    reduction(), into, at, buffer, offset, wait.right.memory, wait.right.offset + wait.moved, length);
        } else if (wait.action == Task.Action.WAIT_COMBINE_RIGHT) {
            engine.reducer.combine(
                    reduction(), into, at, wait.left.memory, wait.left.offset + wait.moved, buffer, offset, length);
        } else if (!buffer.equals(into)) {
            Copies.copy(buffer, offset, into, at, length);
        }
        wait.moved += length;
        work++;
    }

    private boolean calculate(Task calc) {
        switch (calc.action) {
            case MERGE_SENT -> envelope().merge(calc.fragment().memory, 0);
            case COMBINE -> combine(calc, calc.data.memory, calc.data.offset, calc.length);
            default -> Copies.copy(calc.left.memory, calc.left.offset, calc.data.memory, calc.data.offset, calc.length);
        }
        work++;
        return true;
    }

    /** Combines the next bytes of the task's operands. */
    private void combine(Task task, MemorySegment into, long offset, long length) {
        engine.reducer.combine(
                reduction(),
                into,
                offset,
                task.left.memory,
                task.left.offset + task.moved,
                task.right.memory,
                task.right.offset + task.moved,
                length);
    }

    private Reduction reduction() {
        return requireNonNull(reduction);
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
