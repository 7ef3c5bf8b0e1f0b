package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;

/** The broadcast algorithms. */
public final class Broadcasts {
    private Broadcasts() {}

    public static Algorithm choose(Plan plan, MemorySegment data, int root) {
        Settings settings = plan.settings;
        boolean scatter = settings.broadcast == Settings.Broadcast.AUTO
                ? plan.size > 2 && data.byteSize() > settings.largeSize
                : settings.broadcast == Settings.Broadcast.SCATTER_ALLGATHER;
        Tree tree = new Tree(plan, root, settings.radix);
        return new Pipeline(data.byteSize(), settings.segmentSize, (offset, length) -> {
            if (scatter) {
                scatterAllGather(plan, tree, BlockLayout.slice(data, offset, length));
            } else {
                kNomial(plan, tree, BlockLayout.slice(data, offset, length));
            }
        });
    }

    private static void kNomial(Plan plan, Tree tree, MemorySegment data) {
        if (!tree.isRoot()) {
            plan.receive(tree.parent(), data, Write.AHEAD);
            plan.endRound();
        }
        for (int i = tree.children.length - 1; i >= 0; i--) {
            plan.send(tree.member(tree.children[i]), data);
        }
    }

    /** A block that a member passed down the tree comes to it again, which changes no byte. */
    private static void scatterAllGather(Plan plan, Tree tree, MemorySegment data) {
        BlockLayout blocks = BlockLayout.even(data, plan.size);
        Gathers.down(plan, tree, blocks, 0, Write.AHEAD);
        new Circulant(plan, tree.member(0)).allGather(blocks, blocks.get(tree.place), tree.member(0));
    }
}
