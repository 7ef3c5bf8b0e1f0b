package org.jmca.bcol.sm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.job.SharedMemory;
import org.jspecify.annotations.Nullable;

/**
 * A group's shared memory. Each member has a part, laid out like this:
 *
 * <pre>
 * two envelope slots   a step number, then an envelope; steps use them in turn
 * the tick             how many meetings of all members it has reached
 * two buffers          notes on where its data lies, and a stage for its source; reductions put results in its second half
 * </pre>
 *
 * <p>A member writes its <em>outbox</em> before a meeting, and the others read it as an <em>inbox</em> until the next
 * one. The two buffers take turns at that, so no meeting is needed just to free one. An exchange counts as a meeting.
 * Pages that nobody touches take no room.
 */
final class Board {
    static final int SOURCE = 0;
    static final int DESTINATION = 1;
    static final int PIECE = 2;
    static final int ROUNDS = 3;

    /** One note for each member follows: the offset of its block in the source. */
    static final int BLOCK_OFFSETS = 4;

    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final long LINE = 128;
    private static final long PAGE = 4096;
    private static final long SLOT = roundUp(Long.BYTES + Envelope.MAX_BYTES, LINE);
    private static final long TICK = 2 * SLOT;
    private static final long PART = TICK + LINE;

    /** The tick of a member that has given up. It never arrives. */
    private static final long ABANDONED = -1;

    final SmCollectives module;
    final int size;
    final int me;
    final long stageSize;

    /** Empty until the board is mapped. */
    MemorySegment memory = MemorySegment.NULL;

    private final long id;
    private final List<Integer> pes;
    private final long notesSize;
    private final long bufferSize;
    private final long buffersStart;
    private @Nullable SharedMemory shared;
    private boolean sealed;
    private long tick;
    private int arrived;

    Board(SmCollectives module, long id, List<Integer> pes, int me, long wantedStageSize) {
        this.module = module;
        this.id = id;
        this.pes = pes;
        this.size = pes.size();
        this.me = me;
        this.stageSize = roundUp(Math.max(wantedStageSize, size * LINE), LINE);
        this.notesSize = roundUp((long) Long.BYTES * (BLOCK_OFFSETS + size), LINE);
        this.bufferSize = notesSize + stageSize;
        this.buffersStart = roundUp(size * PART, PAGE);
    }

    /** Whether the board is mapped; if not, tries to map it. */
    boolean isReady() {
        return shared != null || map();
    }

    long slot(int member, long step) {
        return member * PART + (step & 1) * SLOT;
    }

    void publish(long offset, long value) {
        WORD.setRelease(memory, offset, value);
    }

    long read(long offset) {
        return (long) WORD.getAcquire(memory, offset);
    }

    /** Writes a note in this member's outbox. */
    void setNote(int note, long value) {
        memory.set(JAVA_LONG, buffer(me, tick + 1) + (long) Long.BYTES * note, value);
    }

    /** Reads a note that a member wrote before the last meeting. */
    long note(int member, int note) {
        return memory.get(JAVA_LONG, buffer(member, tick) + (long) Long.BYTES * note);
    }

    /** Where this member stages its {@link #SOURCE}, or results for a {@link #DESTINATION}, before the next meeting. */
    long outbox(int stage) {
        return buffer(me, tick + 1) + notesSize + stage * stageSize / 2;
    }

    /** The offset of the stage that a member filled before the last meeting. */
    long inbox(int member, int stage) {
        return buffer(member, tick) + notesSize + stage * stageSize / 2;
    }

    /** The heap segment that holds a member's source or destination. */
    MemorySegment segmentAt(int member, long location) {
        return module.segmentAt(pes.get(member), location);
    }

    /** Reaches the next meeting, and publishes all that was written before it. */
    void arrive() {
        publish(me * PART + TICK, ++tick);
        arrived = 0;
        VarHandle.loadLoadFence(); // What was read from a member's memory counts only if it had not given up by then.
    }

    /** Counts an exchange as a meeting. */
    void exchanging() {
        tick++;
    }

    /** Keeps others from ending a step in which they may have read memory that the application has got back. */
    void abandon() {
        try {
            if (shared != null) {
                WORD.setVolatile(memory, me * PART + TICK, ABANDONED);
            }
        } catch (IllegalStateException unmapped) {
            // This PE has finished closing, so the others have left their steps.
        }
    }

    boolean allArrived() {
        while (arrived < size && read(arrived * PART + TICK) >= tick) {
            arrived++;
        }
        if (arrived < size) {
            return false;
        }
        heardFromAll();
        return true;
    }

    /** All members have mapped the board, so its file descriptor can go. */
    void heardFromAll() {
        if (!sealed && shared != null) {
            sealed = true;
            shared.seal();
        }
    }

    void close() {
        if (shared != null) {
            module.release(shared);
        }
    }

    private boolean map() {
        SharedMemory board = me == 0
                ? module.offer(id, pes, buffersStart + 2L * size * bufferSize)
                : module.accept(id, pes.getFirst());
        if (board != null) {
            memory = board.memory();
            shared = board;
        }
        return board != null;
    }

    private long buffer(int member, long meeting) {
        return buffersStart + (2L * member + (meeting & 1)) * bufferSize;
    }

    static long roundUp(long value, long unit) {
        return Math.ceilDiv(value, unit) * unit;
    }
}
