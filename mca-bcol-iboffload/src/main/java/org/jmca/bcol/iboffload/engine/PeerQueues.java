package org.jmca.bcol.iboffload.engine;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jmca.bcol.iboffload.flow.CorruptMessage;
import org.jmca.bcol.iboffload.flow.Fragment;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.bcol.iboffload.flow.Window;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Completion;

/**
 * One group's queues to one peer.
 *
 * <p>A message's words are the group, the step, the credits that it returns, and its position in a large transfer or,
 * on the regular queue, the label of its call. The
 * credits are 16 bits for the barrier queue, 16 for the regular one, and 32 for the large transfers that the sender has
 * become ready for.
 */
final class PeerQueues {
    final int pe;

    /** The large waits that the peer may fill, in the order in which it will. */
    final ArrayDeque<Task> receiving = new ArrayDeque<>(2);

    /** Large waits that are posted, but whose memory is not free yet. Later ones must not overtake them. */
    int withheld;

    /** The large transfers that the peer is ready for, and the step that they belong to. */
    private long ready;

    private long readyStep;

    private final long group;
    private final Channel channel;
    private final Fragment dummy;
    private final int maxPayload;
    private final int eagerLimit;
    private final Window barrier;
    private final Window regular;
    private int readyOwed;

    PeerQueues(Engine engine, long group, int pe) {
        this.pe = pe;
        this.group = group;
        channel = engine.channel;
        dummy = engine.pools.dummy;
        maxPayload = engine.network.endpoint(pe).maxPayload();
        eagerLimit = Math.min(engine.settings.eagerLimit, maxPayload);
        barrier = new Window(engine.settings.credits);
        regular = new Window(engine.settings.credits);
    }

    /** Whether a word of credits returns any. Readiness alone may come before the group exists here. */
    static boolean returnsCredits(long credits) {
        return (int) credits != 0;
    }

    /** The queue for data of that length. Both ends choose alike. */
    Queue queueFor(long length) {
        return length <= eagerLimit ? Queue.REGULAR : Queue.LARGE;
    }

    int maxPayload() {
        return maxPayload;
    }

    Window window(Queue queue) {
        return queue == Queue.BARRIER ? barrier : regular;
    }

    /** Lets the peer fill a large wait, once {@link #sendReadiness} has told it. */
    void open(Task wait) {
        wait.opened = true;
        receiving.add(wait);
        readyOwed++;
    }

    void sendReadiness(long step) {
        if (readyOwed > 0) {
            sendCredits(step, readyOwed);
            readyOwed = 0;
        }
    }

    /** Forgets the large waits of a step that is dropped. */
    void closeWaits() {
        receiving.clear();
        withheld = 0;
    }

    boolean isReady(long step) {
        return readyStep == step && ready > 0;
    }

    /** A large transfer has left. */
    void useReadiness() {
        ready--;
    }

    /** Drops the early data of steps before that one. */
    void dropEarlyBefore(long step) {
        while (!regular.early.isEmpty() && regular.early.element().step < step) {
            regular.early.remove().release();
            consumed(Queue.REGULAR);
        }
    }

    void consumed(Queue queue) {
        if (window(queue).consumed()) {
            sendCredits(0, 0);
        }
    }

    /** Takes the credits that came with a message. */
    void refund(long credits, long step) {
        if (!barrier.refund((char) credits) || !regular.refund((char) (credits >>> 16))) {
            throw new CorruptMessage(pe, "it returns credits that its sender never had");
        }
        if (credits >>> 32 != 0) {
            // What is left of another step's readiness was for a step that a mismatch has ended.
            ready = (step == readyStep ? ready : 0) + (credits >>> 32);
            readyStep = step;
        }
    }

    boolean trySend(Queue queue, long step, long position, MemorySegment memory, long offset, int length) {
        return repaidIf(channel.trySend(pe, queue.index, group, step, owed(), position, memory, offset, length));
    }

    boolean tryLend(long step, long position, MemorySegment memory, long offset, int length, Completion returned) {
        return repaidIf(channel.tryLend(
                pe, Queue.LARGE.index, group, step, owed(), position, memory, offset, length, returned));
    }

    /** The credits that tasks or unused messages hold. */
    long heldCredits() {
        return barrier.held() + regular.held() + receiving.size() + withheld;
    }

    /** Few of these can queue up: each returns something that is not owed again until the peer has received it. */
    private void sendCredits(long step, long readiness) {
        channel.post(pe, Queue.CREDIT.index, group, step, owed() | readiness << 32, 0, dummy.memory, 0, dummy.length);
        repaidIf(true);
    }

    private long owed() {
        return barrier.owed() | regular.owed() << 16;
    }

    private boolean repaidIf(boolean sent) {
        if (sent) {
            barrier.repaid();
            regular.repaid();
        }
        return sent;
    }
}
