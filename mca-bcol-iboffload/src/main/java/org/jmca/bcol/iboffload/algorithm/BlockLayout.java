package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;

/** Memory that is cut into a block per member. Like a range, it lasts for one part of a plan. */
final class BlockLayout {
    private static final long[] REGULAR = {};

    private final Plan plan;
    private final Range whole = new Range();

    /** Where each block starts, unless blocks are regular: then every {@code count} of them hold {@code units} units. */
    private long[] starts = REGULAR;

    private long units;
    private int count;
    private long unit;

    BlockLayout(Plan plan) {
        this.plan = plan;
    }

    /** A block for each member, as alike as whole words allow. */
    static BlockLayout even(Plan plan, Range range) {
        return plan.layout().cut(range, REGULAR, Math.ceilDiv(range.length, Long.BYTES), plan.size, Long.BYTES);
    }

    static BlockLayout ofSize(Plan plan, MemorySegment memory, long size) {
        return plan.layout().cut(plan.range(memory), REGULAR, 1, 1, size);
    }

    /** Blocks that lie end to end, at offsets from {@link #addUp}. */
    static BlockLayout packed(Plan plan, MemorySegment memory, long[] starts) {
        return plan.layout().cut(plan.range(memory), starts, 0, 1, 0);
    }

    /** Turns sizes into offsets. They go into the array given if that has room for them, and for the end of the last. */
    static long[] addUp(long[] sizes, long[] room) {
        long[] starts = room.length > sizes.length ? room : new long[sizes.length + 1];
        for (int i = 0; i < sizes.length; i++) {
            starts[i + 1] = starts[i] + sizes[i];
        }
        return starts;
    }

    Range get(int block) {
        return range(block, block + 1);
    }

    Range range(int from, int to) {
        long start = start(from);
        return plan.slice(whole, start, start(to) - start);
    }

    void clear() {
        whole.clear();
    }

    private long start(int block) {
        return starts.length > 0 ? starts[block] : Math.min(whole.length, units * block / count * unit);
    }

    private BlockLayout cut(Range range, long[] starts, long units, int count, long unit) {
        whole.set(range);
        this.starts = starts;
        this.units = units;
        this.count = count;
        this.unit = unit;
        return this;
    }
}
