package org.jmca.core.collective;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jmca.spi.bcol.Reducer;
import org.jspecify.annotations.Nullable;

/** What one team's operations share, since they run one at a time. Memory is made on first use, and then kept. */
public final class Workspace {
    /** The most that an operation asks of one buffer. Past it, it does without leaders or goes in pieces. */
    public static final int MAX_BUFFER = 1 << 20;

    /** The buffers of {@link StagedBlocks}. Those before them are the operations'. */
    static final int STAGED_SOURCE = 2;

    static final int STAGED_DESTINATION = 3;

    final int size;
    final int rank;
    final Reducer reducer = new Reducer();

    private final MemorySegment[] buffers = {
        MemorySegment.NULL, MemorySegment.NULL, MemorySegment.NULL, MemorySegment.NULL
    };
    private long[] sizes = {};

    private @Nullable Placement placement;

    public Workspace(int size, int rank) {
        this.size = size;
        this.rank = rank;
    }

    /** Notes that the team has two levels. */
    public void place(Placement ranks) {
        placement = ranks;
    }

    boolean hasTwoLevels() {
        return placement != null;
    }

    Placement placement() {
        return requireNonNull(placement);
    }

    /** The start of buffer 0 or 1. It keeps its contents unless it has to grow. */
    MemorySegment buffer(int which, long bytes) {
        if (buffers[which].byteSize() < bytes) {
            buffers[which] = MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(bytes, Long.BYTES))]);
        }
        return buffers[which].asSlice(0, bytes);
    }

    /** The same size for each member. */
    long[] each(long block) {
        if (sizes.length != size) {
            sizes = new long[size];
        }
        Arrays.fill(sizes, block);
        return sizes;
    }
}
