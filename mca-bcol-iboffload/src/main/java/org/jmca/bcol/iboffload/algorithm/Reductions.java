package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;

/** The algorithms that reduce to a root. The root sums up in its destination, and the others in scratch. */
public final class Reductions extends Algorithm {
    private boolean scatter;
    private int root;

    public Reductions(Plan plan) {
        super(plan);
    }

    public Algorithm start(MemorySegment to, MemorySegment from, int at) {
        use(to, from);
        root = at;
        long size = from.byteSize();
        scatter = settings.reduce == Settings.Reduce.AUTO
                ? plan.size > 2 && size > settings.largeSize
                : settings.reduce == Settings.Reduce.REDUCE_SCATTER_GATHER;
        if (plan.me != root && !onlySends()) {
            scratch = plan.scratch(Math.min(size, settings.segmentSize));
        }
        return inParts(size, settings.segmentSize);
    }

    @Override
    void planPart(long offset, long length) {
        Tree tree = plan.tree(root);
        Range own = plan.range(source, offset, length);
        Range sum = tree.isRoot() ? plan.range(destination, offset, length) : plan.range(scratch, 0, length);
        Write first = tree.isRoot() ? Write.AHEAD : Write.IN_TURN;
        if (onlySends()) {
            plan.send(tree.parent(), own);
        } else if (scatter) {
            reduceScatterGather(tree, sum, own, first);
        } else {
            kNomial(tree, sum, own, first);
        }
    }

    private boolean onlySends() {
        return !scatter && plan.tree(root).childCount == 0;
    }

    private void kNomial(Tree tree, Range sum, Range own, Write first) {
        for (int i = 0; i < tree.childCount; i++) {
            plan.receiveCombined(
                    tree.member(tree.children[i]), sum, i == 0 ? own : sum, i == 0 ? first : Write.IN_TURN);
            plan.endRound();
        }
        if (!tree.isRoot()) {
            plan.send(tree.parent(), sum);
        }
    }

    private void reduceScatterGather(Tree tree, Range sum, Range own, Write first) {
        BlockLayout sums = BlockLayout.even(plan, sum);
        plan.circulant.from(root).reduceScatter(sums, BlockLayout.even(plan, own), first);
        Gathers.up(plan, tree, sums, 0, Write.AHEAD);
    }
}
