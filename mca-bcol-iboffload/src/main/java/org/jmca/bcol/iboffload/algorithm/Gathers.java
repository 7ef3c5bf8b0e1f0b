package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;

/** The algorithms of gather, scatter and allgather. */
public final class Gathers {
    private Gathers() {}

    public static Algorithm gather(Plan plan, MemorySegment destination, MemorySegment source, int root) {
        BlockLayout blocks = BlockLayout.ofSize(destination, source.byteSize());
        if (usesTree(plan, source.byteSize())) {
            return throughTree(plan, root, source.byteSize(), (tree, staged, offset, length) -> {
                plan.copy(staged.get(0), source.asSlice(offset, length));
                up(plan, tree, staged, tree.place, Write.IN_TURN);
                for (int place = 0; tree.isRoot() && place < plan.size; place++) {
                    plan.copy(blocks.get(tree.member(place)).asSlice(offset, length), staged.get(place));
                }
            });
        }
        if (plan.me != root) {
            return Pipeline.whole(() -> plan.send(root, source));
        }
        plan.copyMeanwhile(blocks.get(root), source);
        return Pipeline.whole(() -> {
            for (int i = 1; i < plan.size; i++) {
                plan.receive(plan.after(i), blocks.get(plan.after(i)), Write.AHEAD);
                plan.endRound();
            }
        });
    }

    public static Algorithm scatter(Plan plan, MemorySegment destination, MemorySegment source, int root) {
        BlockLayout blocks = BlockLayout.ofSize(source, destination.byteSize());
        if (usesTree(plan, destination.byteSize())) {
            return throughTree(plan, root, destination.byteSize(), (tree, staged, offset, length) -> {
                for (int place = 0; tree.isRoot() && place < plan.size; place++) {
                    plan.copy(staged.get(place), blocks.get(tree.member(place)).asSlice(offset, length));
                }
                down(plan, tree, staged, tree.place, Write.IN_TURN);
                plan.copy(destination.asSlice(offset, length), staged.get(0));
            });
        }
        if (plan.me != root) {
            return Pipeline.whole(() -> plan.receive(root, destination, Write.AHEAD));
        }
        plan.copyMeanwhile(destination, blocks.get(root));
        return Pipeline.whole(() -> {
            for (int i = 1; i < plan.size; i++) {
                plan.send(plan.after(i), blocks.get(plan.after(i)));
                plan.endRound();
            }
        });
    }

    /** One algorithm has both the fewest rounds and the fewest bytes, and needs no scratch. */
    public static Algorithm allGather(Plan plan, MemorySegment destination, MemorySegment source, long[] sizes) {
        BlockLayout blocks = BlockLayout.packed(destination, sizes);
        return Pipeline.whole(() -> new Circulant(plan, 0).allGather(blocks, source, -1));
    }

    /** Collects the blocks of each subtree at its top. Block 0 is that of place {@code base}. */
    static void up(Plan plan, Tree tree, BlockLayout blocks, int base, Write when) {
        for (int child : tree.children) {
            plan.receive(tree.member(child), subtree(tree, blocks, base, child), when);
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
        for (int i = tree.children.length - 1; i >= 0; i--) {
            plan.send(tree.member(tree.children[i]), subtree(tree, blocks, base, tree.children[i]));
        }
        plan.endRound();
    }

    private static MemorySegment subtree(Tree tree, BlockLayout blocks, int base, int top) {
        return blocks.range(top - base, tree.end(top) - base);
    }

    /** Up to the radix, the tree is flat and would only add copies. */
    private static boolean usesTree(Plan plan, long blockSize) {
        Settings settings = plan.settings;
        return settings.gather == Settings.Gather.AUTO
                ? plan.size > settings.radix && blockSize <= settings.largeSize / settings.radix
                : settings.gather == Settings.Gather.K_NOMIAL;
    }

    /** Moves a slice of every block at a time, so that the root's slices together fit a segment. */
    private static Algorithm throughTree(Plan plan, int root, long blockSize, Slice slice) {
        Tree tree = new Tree(plan, root, plan.settings.radix);
        long most = Math.max(1, plan.settings.segmentSize / plan.size);
        MemorySegment scratch = plan.scratch(Math.min(most, blockSize) * (tree.end(tree.place) - tree.place));
        return new Pipeline(
                blockSize,
                most,
                (offset, length) -> slice.plan(tree, BlockLayout.ofSize(scratch, length), offset, length));
    }

    @FunctionalInterface
    private interface Slice {
        /** Writes the rounds of one slice. {@code staged} has room for the slices of this member's subtree. */
        void plan(Tree tree, BlockLayout staged, long offset, long length);
    }
}
