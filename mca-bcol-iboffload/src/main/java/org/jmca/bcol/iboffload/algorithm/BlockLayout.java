package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import java.util.function.IntToLongFunction;

/** Memory that is cut into a block per member. */
public final class BlockLayout {
    private final MemorySegment memory;
    private final IntToLongFunction start;

    private BlockLayout(MemorySegment memory, IntToLongFunction start) {
        this.memory = memory;
        this.start = start;
    }

    /** Blocks that are as alike as whole words allow. */
    static BlockLayout even(MemorySegment memory, int count) {
        long words = Math.ceilDiv(memory.byteSize(), Long.BYTES);
        return new BlockLayout(memory, block -> Math.min(memory.byteSize(), words * block / count * Long.BYTES));
    }

    static BlockLayout ofSize(MemorySegment memory, long size) {
        return new BlockLayout(memory, block -> block * size);
    }

    public static BlockLayout packed(MemorySegment memory, long[] sizes) {
        long[] starts = new long[sizes.length + 1];
        for (int i = 0; i < sizes.length; i++) {
            starts[i + 1] = starts[i] + sizes[i];
        }
        return new BlockLayout(memory, block -> starts[block]);
    }

    MemorySegment get(int block) {
        return range(block, block + 1);
    }

    MemorySegment range(int from, int to) {
        long offset = start.applyAsLong(from);
        return slice(memory, offset, start.applyAsLong(to) - offset);
    }

    /** Makes no new segment for all of the memory, or for none of it. */
    static MemorySegment slice(MemorySegment memory, long offset, long length) {
        return length == 0 ? MemorySegment.NULL : length == memory.byteSize() ? memory : memory.asSlice(offset, length);
    }
}
