package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;

/** One algorithm has both the fewest rounds and the fewest bytes, and needs no scratch. */
public final class AllGathers extends Algorithm {
    private long[] starts = {};

    public AllGathers(Plan plan) {
        super(plan);
    }

    public Algorithm start(MemorySegment to, MemorySegment from, long[] sizes) {
        use(to, from);
        starts = BlockLayout.addUp(sizes, starts);
        return inParts(1, 1);
    }

    @Override
    void planPart(long zero, long one) {
        plan.circulant.from(0).allGather(BlockLayout.packed(plan, destination, starts), plan.range(source), -1);
    }
}
