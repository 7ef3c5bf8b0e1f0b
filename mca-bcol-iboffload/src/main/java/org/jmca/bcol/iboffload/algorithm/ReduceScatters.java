package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;

/** Little data takes log n rounds through scratch. More goes pairwise, straight into the destination. */
public final class ReduceScatters extends Algorithm {
    private boolean pairwise;

    public ReduceScatters(Plan plan) {
        super(plan);
    }

    public Algorithm start(MemorySegment to, MemorySegment from) {
        use(to, from);
        pairwise = plan.size == 2 || from.byteSize() > Math.min(settings.largeSize, settings.segmentSize);
        scratch = pairwise ? MemorySegment.NULL : plan.scratch(from.byteSize());
        return inParts(pairwise ? plan.size - 1 : 1, 1);
    }

    @Override
    void planPart(long round, long one) {
        BlockLayout blocks = BlockLayout.ofSize(plan, source, destination.byteSize());
        Range result = plan.range(destination);
        if (pairwise) {
            int to = plan.after((int) round + 1);
            int from = plan.after(-(int) round - 1);
            plan.send(to, blocks.get(to));
            plan.receiveCombined(
                    from, result, round == 0 ? blocks.get(plan.me) : result, round == 0 ? Write.AHEAD : Write.IN_TURN);
        } else {
            BlockLayout sums = BlockLayout.ofSize(plan, scratch, destination.byteSize());
            plan.circulant.from(0).reduceScatter(sums, blocks, Write.IN_TURN);
            plan.copy(result, sums.get(plan.me));
        }
    }
}
