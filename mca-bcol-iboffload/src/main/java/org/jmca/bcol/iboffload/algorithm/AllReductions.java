package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;
import org.jspecify.annotations.Nullable;

/** The allreduce algorithms. */
public final class AllReductions extends Algorithm {
    private boolean doubling;

    public AllReductions(Plan plan) {
        super(plan);
    }

    public Algorithm start(MemorySegment to, MemorySegment from) {
        use(to, from);
        long size = from.byteSize();
        // Between two members both move the same bytes, and doubling does so in one round.
        doubling = settings.allReduce == Settings.AllReduce.AUTO
                ? size <= settings.largeSize || plan.size == 2
                : settings.allReduce == Settings.AllReduce.RECURSIVE_DOUBLING;
        scratch = doubling ? plan.scratch(2 * Math.min(size, settings.segmentSize)) : MemorySegment.NULL;
        return inParts(size, settings.segmentSize);
    }

    @Override
    void planPart(long offset, long length) {
        Range result = plan.range(destination, offset, length);
        Range own = plan.range(source, offset, length);
        if (doubling) {
            recursiveDoubling(result, own, BlockLayout.ofSize(plan, scratch, length));
        } else {
            reduceScatterAllGather(result, own);
        }
    }

    /**
     * Members past the last power of two go through a partner. While the result is not being sent, a message is combined
     * into it on arrival; else as the next one is sent, so two inboxes take turns. Partners put the operands in the
     * same order.
     */
    private void recursiveDoubling(Range result, Range own, BlockLayout inboxes) {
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
        Range sum = hasExtra ? result : own;
        // What has arrived and has yet to be combined into the result, and the member that it came from.
        Range due = null;
        int dueFrom = plan.me;
        for (int bit = 1, round = 0; bit < core; bit *= 2, round++) {
            int partner = plan.me ^ bit;
            sendSum(partner, sum, due, dueFrom);
            if (sum.startsAt(result)) {
                due = inboxes.get(round % 2);
                dueFrom = partner;
                plan.receive(partner, due, Write.IN_TURN);
            } else {
                plan.receiveCombinedInOrder(partner, result, sum);
                sum = result;
            }
            plan.endRound();
        }
        if (hasExtra) {
            sendSum(plan.me + core, result, due, dueFrom);
        } else if (due != null) {
            plan.combine(result, dueFrom < plan.me ? due : result, dueFrom < plan.me ? result : due);
        }
    }

    private void sendSum(int member, Range sum, @Nullable Range due, int dueFrom) {
        if (due == null) {
            plan.send(member, sum);
        } else {
            plan.combineAndSend(member, sum, dueFrom < plan.me ? due : sum, dueFrom < plan.me ? sum : due);
        }
    }

    /** A finished block can be written ahead: it cannot come before this member has passed on its part of it. */
    private void reduceScatterAllGather(Range result, Range own) {
        BlockLayout sums = BlockLayout.even(plan, result);
        Circulant circulant = plan.circulant.from(0);
        circulant.reduceScatter(sums, BlockLayout.even(plan, own), Write.AHEAD);
        circulant.allGather(sums, sums.get(plan.me), -1);
    }
}
