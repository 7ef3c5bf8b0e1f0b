package org.jmca.bcol.iboffload;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.Plan.Write;

/** The allreduce algorithms. */
final class AllReductions {
    private AllReductions() {}

    static Algorithm choose(Plan plan, MemorySegment destination, MemorySegment source) {
        Settings settings = plan.settings;
        long size = source.byteSize();
        boolean doubling = settings.allReduce == Settings.AllReduce.AUTO
                ? size <= settings.largeSize
                : settings.allReduce == Settings.AllReduce.RECURSIVE_DOUBLING;
        MemorySegment scratch = doubling ? plan.scratch(2 * Math.min(size, settings.segmentSize)) : MemorySegment.NULL;
        return new Pipeline(size, settings.segmentSize, (offset, length) -> {
            MemorySegment result = destination.asSlice(offset, length);
            MemorySegment own = source.asSlice(offset, length);
            if (doubling) {
                recursiveDoubling(plan, result, own, Blocks.ofSize(scratch, length));
            } else {
                reduceScatterAllGather(plan, result, own);
            }
        });
    }

    /**
     * Members past the last power of two go through a partner. A round's message is combined as the next one is sent,
     * so two inboxes take turns. Partners put the operands in the same order.
     */
    private static void recursiveDoubling(Plan plan, MemorySegment result, MemorySegment own, Blocks inboxes) {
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
        MemorySegment left = sum;
        MemorySegment right = sum;
        for (int bit = 1, round = 0; bit < core; bit *= 2, round++) {
            int partner = plan.me ^ bit;
            if (round == 0) {
                plan.send(partner, sum);
            } else {
                plan.combineAndSend(partner, result, left, right);
                sum = result;
            }
            MemorySegment inbox = inboxes.get(round % 2);
            plan.receive(partner, inbox, Write.IN_TURN);
            plan.endRound();
            left = partner < plan.me ? inbox : sum;
            right = partner < plan.me ? sum : inbox;
        }
        if (hasExtra) {
            plan.combineAndSend(plan.me + core, result, left, right);
        } else {
            plan.combine(result, left, right);
        }
    }

    /** A finished block can be written ahead: it cannot come before this member has passed on its part of it. */
    private static void reduceScatterAllGather(Plan plan, MemorySegment result, MemorySegment own) {
        Blocks sums = Blocks.even(result, plan.size);
        Circulant circulant = new Circulant(plan, 0);
        circulant.reduceScatter(sums, Blocks.even(own, plan.size), Write.AHEAD);
        circulant.allGather(sums, sums.get(plan.me), -1);
    }
}
