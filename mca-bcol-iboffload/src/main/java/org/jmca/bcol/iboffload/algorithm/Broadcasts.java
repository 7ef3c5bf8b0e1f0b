package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;

/** The broadcast algorithms. */
public final class Broadcasts extends Algorithm {
    private boolean scatter;
    private int root;

    public Broadcasts(Plan plan) {
        super(plan);
    }

    public Algorithm start(MemorySegment data, int from) {
        use(data, data);
        root = from;
        scatter = settings.broadcast == Settings.Broadcast.AUTO
                ? plan.size > 2 && data.byteSize() > settings.largeSize
                : settings.broadcast == Settings.Broadcast.SCATTER_ALLGATHER;
        return inParts(data.byteSize(), settings.segmentSize);
    }

    @Override
    void planPart(long offset, long length) {
        Range data = plan.range(source, offset, length);
        if (scatter) {
            scatterAllGather(plan.tree(root), data);
        } else {
            kNomial(plan.tree(root), data);
        }
    }

    private void kNomial(Tree tree, Range data) {
        if (!tree.isRoot()) {
            plan.receive(tree.parent(), data, Write.AHEAD);
            plan.endRound();
        }
        for (int i = tree.childCount - 1; i >= 0; i--) {
            plan.send(tree.member(tree.children[i]), data);
        }
    }

    /** A block that a member passed down the tree comes to it again, which changes no byte. */
    private void scatterAllGather(Tree tree, Range data) {
        BlockLayout blocks = BlockLayout.even(plan, data);
        Gathers.down(plan, tree, blocks, 0, Write.AHEAD);
        plan.circulant.from(root).allGather(blocks, blocks.get(tree.place), root);
    }
}
