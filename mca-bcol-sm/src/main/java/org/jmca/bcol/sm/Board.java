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
 * the tick             how many meeting points of data steps the member has reached
 * notes                where its source and destination lie, for the current data step
 * two stages           for data that is not in the symmetric heap; untouched pages take no room
 * </pre>
 */
final class Board {
    static final int SOURCE = 0;
    static final int DESTINATION = 1;
    static final int LONGEST_BLOCK = 2;

    /** One note for each member follows: the offset of its block in the source. */
    static final int BLOCK_OFFSETS = 3;

    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final long LINE = 128;
    private static final long PAGE = 4096;
    private static final long SLOT = roundUp(Long.BYTES + Envelope.MAX_BYTES, LINE);
    private static final long TICK = 2 * SLOT;
    private static final long NOTES = TICK + Long.BYTES;

    final SmCollectives module;
    final int size;
    final int me;
    final long stageSize;

    /** Empty until the board is mapped. */
    MemorySegment memory = MemorySegment.NULL;

    private final long id;
    private final List<Integer> pes;
    private final long partSize;
    private final long stagesStart;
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
        this.partSize = roundUp(NOTES + (long) Long.BYTES * (BLOCK_OFFSETS + size), LINE);
        this.stagesStart = roundUp(size * partSize, PAGE);
    }

    /** Whether the board is mapped; if not, tries to map it. */
    boolean isReady() {
        return shared != null || map();
    }

    long slot(int member, long step) {
        return member * partSize + (step & 1) * SLOT;
    }

    void publish(long offset, long value) {
        WORD.setRelease(memory, offset, value);
    }

    long read(long offset) {
        return (long) WORD.getAcquire(memory, offset);
    }

    void setNote(int note, long value) {
        memory.set(JAVA_LONG, noteOffset(me, note), value);
    }

    long note(int member, int note) {
        return memory.get(JAVA_LONG, noteOffset(member, note));
    }

    long stage(int member, long which) {
        return stagesStart + (2L * member + (which & 1)) * stageSize;
    }

    /** The heap segment that holds a member's source or destination. */
    MemorySegment segmentAt(int member, long location) {
        return module.segmentAt(pes.get(member), location);
    }

    /** Reaches the next meeting point, and publishes all that was written before it. */
    void arrive() {
        publish(me * partSize + TICK, ++tick);
        arrived = 0;
    }

    boolean allArrived() {
        while (arrived < size && read(arrived * partSize + TICK) >= tick) {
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
                ? module.offer(id, pes, stagesStart + 2L * size * stageSize)
                : module.accept(id, pes.getFirst());
        if (board != null) {
            memory = board.memory();
            shared = board;
        }
        return board != null;
    }

    private long noteOffset(int member, int note) {
        return member * partSize + NOTES + (long) Long.BYTES * note;
    }

    private static long roundUp(long value, long unit) {
        return Math.ceilDiv(value, unit) * unit;
    }
}
