package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;

/** The algorithms of gather and scatter, which are each other's reverse. */
public final class Gathers extends Algorithm {
    private boolean gathers;
    private boolean usesTree;
    private int root;

    public Gathers(Plan plan) {
        super(plan);
    }

    public Algorithm gather(MemorySegment to, MemorySegment from, int at) {
        gathers = true;
        return start(to, from, at);
    }

    public Algorithm scatter(MemorySegment to, MemorySegment from, int at) {
        gathers = false;
        return start(to, from, at);
    }

    /** Collects the blocks of each subtree at its top. Block 0 is that of place {@code base}. */
    static void up(Plan plan, Tree tree, BlockLayout blocks, int base, Write when) {
        for (int i = 0; i < tree.childCount; i++) {
            plan.receive(tree.member(tree.children[i]), subtree(tree, blocks, base, tree.children[i]), when);
        }
        plan.endRound();
        if (!tree.isRoot()) {
            plan.send(tree.parent(), subtree(tree, blocks, base, tree.place));
            plan.endRound();
        }
    }

    /** Undoes {@link #up}. */
    static void down(Plan plan, Tree tree, BlockLayout blocks, int base, Write when) {
        if (!tree.isRoot()) {
            plan.receive(tree.parent(), subtree(tree, blocks, base, tree.place), when);
            plan.endRound();
        }
        for (int i = tree.childCount - 1; i >= 0; i--) {
            plan.send(tree.member(tree.children[i]), subtree(tree, blocks, base, tree.children[i]));
        }
        plan.endRound();
    }

    @Override
    void planPart(long offset, long length) {
        if (!usesTree) {
            direct();
            return;
        }
        // Scratch has room for the slices of this member's subtree.
        Tree tree = plan.tree(root);
        BlockLayout staged = BlockLayout.ofSize(plan, scratch, length);
        if (gathers) {
            plan.copy(staged.get(0), plan.range(source, offset, length));
            up(plan, tree, staged, tree.place, Write.IN_TURN);
        }
        for (int place = 0; tree.isRoot() && place < plan.size; place++) {
            Range slice = plan.slice(rootsBlock(tree.member(place)), offset, length);
            plan.copy(gathers ? slice : staged.get(place), gathers ? staged.get(place) : slice);
        }
        if (!gathers) {
            down(plan, tree, staged, tree.place, Write.IN_TURN);
            plan.copy(plan.range(destination, offset, length), staged.get(0));
        }
    }

    private Algorithm start(MemorySegment to, MemorySegment from, int at) {
        use(to, from);
        root = at;
        // Up to the radix, the tree is flat and would only add copies.
        usesTree = settings.gather == Settings.Gather.AUTO
                ? plan.size > settings.radix && blockSize() <= settings.largeSize / settings.radix
                : settings.gather == Settings.Gather.K_NOMIAL;
        if (!usesTree) {
            return inParts(1, 1);
        }
        // A slice of every block goes at a time, so that the root's slices together fit a segment.
        Tree tree = plan.tree(root);
        long most = Math.max(1, settings.segmentSize / plan.size);
        scratch = plan.scratch(Math.min(most, blockSize()) * (tree.end(tree.place) - tree.place));
        return inParts(blockSize(), most);
    }

    private void direct() {
        Range own = plan.range(gathers ? source : destination);
        if (plan.me != root) {
            transfer(gathers, root, own);
            return;
        }
        plan.copyMeanwhile(gathers ? rootsBlock(root) : own, gathers ? own : rootsBlock(root));
        for (int i = 1; i < plan.size; i++) {
            transfer(!gathers, plan.after(i), rootsBlock(plan.after(i)));
        }
    }

    private void transfer(boolean sends, int member, Range block) {
        if (sends) {
            plan.send(member, block);
        } else {
            plan.receive(member, block, Write.AHEAD);
        }
        plan.endRound();
    }

    private Range rootsBlock(int member) {
        return plan.range(gathers ? destination : source, member * blockSize(), blockSize());
    }

    private long blockSize() {
        return (gathers ? source : destination).byteSize();
    }

    private static Range subtree(Tree tree, BlockLayout blocks, int base, int top) {
        return blocks.range(top - base, tree.end(top) - base);
    }
}
