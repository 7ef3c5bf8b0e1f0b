package org.jmca.bcol.iboffload.algorithm;

import org.jmca.bcol.iboffload.algorithm.Plan.Write;

/**
 * Reduce-scatter and allgather in ceil(log2 n) rounds that move the fewest bytes possible, for any n.
 *
 * <p>The member at place p works on a run of blocks that starts at p, and goes round to block 0 if need be. A round of
 * the reduce-scatter hands the second half of the run to the member at which that half starts. The allgather does the
 * same backwards. The part of a run that has gone round is a message and a round of its own.
 */
final class Circulant {
    private final Plan plan;
    private int place;

    Circulant(Plan plan) {
        this.plan = plan;
    }

    /** Lets places count from {@code first}, a member's index. */
    Circulant from(int first) {
        place = plan.after(-first);
        return this;
    }

    /** Leaves this member's block of {@code sums} with the combination of that block of all sources. */
    void reduceScatter(BlockLayout sums, BlockLayout source, Write first) {
        BlockLayout operand = source;
        Write when = first;
        for (int run = plan.size; run > 1; run = half(run)) {
            int kept = half(run);
            int moved = run - kept;
            for (int lap = 0; lap < 2; lap++) {
                plan.send(plan.after(kept), part(operand, kept, moved, lap));
                plan.copy(part(sums, moved, kept - moved, lap), part(operand, moved, kept - moved, lap));
                plan.receiveCombined(plan.after(-kept), part(sums, 0, moved, lap), part(operand, 0, moved, lap), when);
                plan.endRound();
            }
            operand = sums;
            when = Write.IN_TURN;
        }
    }

    /**
     * Gives every member all blocks.
     *
     * @param own this member's block, which is copied to its place if it is not there
     * @param complete the index of a member that has all blocks already, or -1
     */
    void allGather(BlockLayout blocks, Range own, int complete) {
        // The runs are those of the reduce-scatter, backwards: n halved that many times, rounding up.
        for (int halvings = Integer.SIZE - Integer.numberOfLeadingZeros(plan.size - 1) - 1; halvings >= 0; halvings--) {
            allGatherRound(blocks, own, complete, Math.ceilDiv(plan.size, 1 << halvings));
        }
    }

    private void allGatherRound(BlockLayout blocks, Range own, int complete, int run) {
        int known = half(run);
        int moved = run - known;
        for (int lap = 0; lap < 2; lap++) {
            boolean opening = known == 1 && lap == 0;
            if (plan.after(-known) != complete) {
                plan.send(plan.after(-known), opening ? own : part(blocks, 0, moved, lap));
            }
            if (opening) {
                plan.copy(blocks.get(place), own);
            }
            if (plan.me != complete) {
                plan.receive(plan.after(known), part(blocks, known, moved, lap), Write.AHEAD);
            }
            plan.endRound();
        }
    }

    /** Of the blocks that start {@code from} places after this member's: those up to the last (lap 0), or the rest. */
    private Range part(BlockLayout blocks, int from, int count, int lap) {
        int start = (place + from) % plan.size;
        int end = start + count;
        return lap == 0 ? blocks.range(start, Math.min(end, plan.size)) : blocks.range(0, Math.max(0, end - plan.size));
    }

    private static int half(int run) {
        return Math.ceilDiv(run, 2);
    }
}
