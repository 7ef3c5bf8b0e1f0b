package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;

/** The scan algorithms. The destination may be the source, so nothing is stored in it before that has been sent. */
public final class Scans extends Algorithm {
    private boolean inclusive;
    private boolean chain;

    public Scans(Plan plan) {
        super(plan);
    }

    public Algorithm start(MemorySegment to, MemorySegment from, boolean includesOwn) {
        use(to, from);
        inclusive = includesOwn;
        long size = from.byteSize();
        // A chain is only full, and so only pays, with about a segment for each member.
        chain = settings.scan == Settings.Scan.AUTO
                ? plan.size == 2 || size / plan.size > settings.largeSize / 2
                : settings.scan == Settings.Scan.CHAIN;
        long share = Math.max(settings.largeSize, size / plan.size / 4) & -Long.BYTES;
        long segment = chain ? Math.clamp(share, Long.BYTES, settings.segmentSize) : settings.segmentSize;
        scratch = plan.scratch(Math.min(size, segment));
        return inParts(size, segment);
    }

    @Override
    void planPart(long offset, long length) {
        Range result = plan.range(destination, offset, length);
        Range own = plan.range(source, offset, length);
        Range inbox = plan.range(scratch, 0, length);
        if (chain) {
            chain(result, own, inbox);
        } else if (inclusive) {
            recursiveDoubling(result, own, inbox, 0);
        } else {
            shift(result, own, inbox);
            recursiveDoubling(result, result, inbox, 1);
        }
    }

    private void chain(Range result, Range own, Range inbox) {
        boolean last = plan.me == plan.size - 1;
        if (plan.me == 0) {
            plan.send(1, own);
            if (inclusive) {
                plan.copy(result, own);
            }
        } else if (inclusive) {
            plan.receiveCombined(plan.me - 1, result, own, Write.AHEAD);
            plan.endRound();
            if (!last) {
                plan.send(plan.me + 1, result);
            }
        } else if (last) {
            plan.receive(plan.me - 1, result, Write.AHEAD);
        } else {
            plan.receive(plan.me - 1, inbox, Write.IN_TURN);
            plan.endRound();
            plan.sendCombined(plan.me + 1, inbox, own);
            plan.copy(result, inbox);
        }
    }

    /** An inclusive scan over the members from {@code first} on. */
    private void recursiveDoubling(Range result, Range own, Range inbox, int first) {
        if (plan.me < first) {
            return;
        }
        Range sum = own;
        for (int distance = 1; distance < plan.size - first; distance *= 2) {
            if (plan.me + distance < plan.size) {
                plan.send(plan.me + distance, sum);
            }
            if (plan.me - distance >= first) {
                plan.receive(plan.me - distance, inbox, Write.IN_TURN);
                plan.endRound();
                plan.combine(result, inbox, sum);
                sum = result;
            }
            plan.endRound();
        }
        plan.copy(result, sum);
    }

    /** Gives each member the source of the one before it. */
    private void shift(Range result, Range own, Range inbox) {
        if (plan.me + 1 < plan.size) {
            plan.send(plan.me + 1, own);
        }
        if (plan.me > 0) {
            plan.receive(plan.me - 1, inbox, Write.IN_TURN);
            plan.endRound();
            plan.copy(result, inbox);
        }
        plan.endRound();
    }
}
