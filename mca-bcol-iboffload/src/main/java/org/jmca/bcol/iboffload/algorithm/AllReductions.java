package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;
import org.jspecify.annotations.Nullable;

/** The allreduce algorithms. */
public final class AllReductions {
    /** What has yet to be combined into the result. */
    private record Operands(MemorySegment left, MemorySegment right) {}

    private AllReductions() {}

    public static Algorithm choose(Plan plan, MemorySegment destination, MemorySegment source) {
        Settings settings = plan.settings;
        long size = source.byteSize();
        // Between two members both move the same bytes, and doubling does so in one round.
        boolean doubling = settings.allReduce == Settings.AllReduce.AUTO
                ? size <= settings.largeSize || plan.size == 2
                : settings.allReduce == Settings.AllReduce.RECURSIVE_DOUBLING;
        MemorySegment scratch = doubling ? plan.scratch(2 * Math.min(size, settings.segmentSize)) : MemorySegment.NULL;
        return new Pipeline(size, settings.segmentSize, (offset, length) -> {
            MemorySegment result = BlockLayout.slice(destination, offset, length);
            MemorySegment own = BlockLayout.slice(source, offset, length);
            if (doubling) {
                recursiveDoubling(plan, result, own, BlockLayout.ofSize(scratch, length));
            } else {
                reduceScatterAllGather(plan, result, own);
            }
        });
    }

    /**
     * Members past the last power of two go through a partner. While the result is not being sent, a message is combined
     * into it on arrival; else as the next one is sent, so two inboxes take turns. Partners put the operands in the
     * same order.
     */
    private static void recursiveDoubling(Plan plan, MemorySegment result, MemorySegment own, BlockLayout inboxes) {
        int core = Integer.highestOneBit(plan.size);
        if (plan.me >= core) {
            plan.send(plan.me - core, own);
            plan.endRound();
            plan.receive(plan.me - core, result, Write.AHEAD);
            return;
        }
        boolean hasExtra = plan.me + core < plan.size;
        if (hasExtra) {
            plan.receiveCombined(plan.me + core, result, own, Write.AHEAD);
            plan.endRound();
        }
        MemorySegment sum = hasExtra ? result : own;
        Operands due = null;
        for (int bit = 1, round = 0; bit < core; bit *= 2, round++) {
            int partner = plan.me ^ bit;
            sendSum(plan, partner, sum, due);
            if (sum.equals(result)) {
                MemorySegment inbox = inboxes.get(round % 2);
                plan.receive(partner, inbox, Write.IN_TURN);
                due = partner < plan.me ? new Operands(inbox, sum) : new Operands(sum, inbox);
            } else {
                plan.receiveCombinedInOrder(partner, result, sum);
                sum = result;
            }
            plan.endRound();
        }
        if (hasExtra) {
            sendSum(plan, plan.me + core, result, due);
        } else if (due != null) {
            plan.combine(result, due.left, due.right);
        }
    }

    private static void sendSum(Plan plan, int member, MemorySegment sum, @Nullable Operands due) {
        if (due == null) {
            plan.send(member, sum);
        } else {
            plan.combineAndSend(member, sum, due.left, due.right);
        }
    }

    /** A finished block can be written ahead: it cannot come before this member has passed on its part of it. */
    private static void reduceScatterAllGather(Plan plan, MemorySegment result, MemorySegment own) {
        BlockLayout sums = BlockLayout.even(result, plan.size);
        Circulant circulant = new Circulant(plan, 0);
        circulant.reduceScatter(sums, BlockLayout.even(own, plan.size), Write.AHEAD);
        circulant.allGather(sums, sums.get(plan.me), -1);
    }
}
