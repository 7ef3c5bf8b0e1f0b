package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;

/** The algorithms that reduce to a root, or each block to its member. The root sums up in its destination, and the others in scratch. */
public final class Reductions {
    private Reductions() {}

    public static Algorithm choose(Plan plan, MemorySegment destination, MemorySegment source, int root) {
        Settings settings = plan.settings;
        long size = source.byteSize();
        boolean scatter = settings.reduce == Settings.Reduce.AUTO
                ? plan.size > 2 && size > settings.largeSize
                : settings.reduce == Settings.Reduce.REDUCE_SCATTER_GATHER;
        Tree tree = new Tree(plan, root, settings.radix);
        if (!scatter && tree.children.length == 0) {
            return new Pipeline(
                    size,
                    settings.segmentSize,
                    (offset, length) -> plan.send(tree.parent(), BlockLayout.slice(source, offset, length)));
        }
        MemorySegment sums = tree.isRoot() ? destination : plan.scratch(Math.min(size, settings.segmentSize));
        Write first = tree.isRoot() ? Write.AHEAD : Write.IN_TURN;
        return new Pipeline(size, settings.segmentSize, (offset, length) -> {
            MemorySegment sum = sums.asSlice(tree.isRoot() ? offset : 0, length);
            if (scatter) {
                reduceScatterGather(plan, tree, sum, BlockLayout.slice(source, offset, length), first);
            } else {
                kNomial(plan, tree, sum, BlockLayout.slice(source, offset, length), first);
            }
        });
    }

    /** Little data takes log n rounds through scratch. More goes pairwise, straight into the destination. */
    public static Algorithm scatter(Plan plan, MemorySegment destination, MemorySegment source) {
        BlockLayout blocks = BlockLayout.ofSize(source, destination.byteSize());
        if (plan.size > 2 && source.byteSize() <= Math.min(plan.settings.largeSize, plan.settings.segmentSize)) {
            BlockLayout sums = BlockLayout.ofSize(plan.scratch(source.byteSize()), destination.byteSize());
            return Pipeline.whole(() -> {
                new Circulant(plan, 0).reduceScatter(sums, blocks, Write.IN_TURN);
                plan.copy(destination, sums.get(plan.me));
            });
        }
        return new Pipeline(plan.size - 1, 1, (round, _) -> {
            int to = plan.after((int) round + 1);
            plan.send(to, blocks.get(to));
            plan.receiveCombined(
                    plan.after(-(int) round - 1),
                    destination,
                    round == 0 ? blocks.get(plan.me) : destination,
                    round == 0 ? Write.AHEAD : Write.IN_TURN);
        });
    }

    private static void kNomial(Plan plan, Tree tree, MemorySegment sum, MemorySegment own, Write first) {
        for (int i = 0; i < tree.children.length; i++) {
            plan.receiveCombined(
                    tree.member(tree.children[i]), sum, i == 0 ? own : sum, i == 0 ? first : Write.IN_TURN);
            plan.endRound();
        }
        if (!tree.isRoot()) {
            plan.send(tree.parent(), sum);
        }
    }

    private static void reduceScatterGather(Plan plan, Tree tree, MemorySegment sum, MemorySegment own, Write first) {
        BlockLayout sums = BlockLayout.even(sum, plan.size);
        new Circulant(plan, tree.member(0)).reduceScatter(sums, BlockLayout.even(own, plan.size), first);
        Gathers.up(plan, tree, sums, 0, Write.AHEAD);
    }
}
