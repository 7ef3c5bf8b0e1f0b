package org.jmca.bcol.iboffload.algorithm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;

/**
 * The all-to-all algorithms. Pairwise sends each block straight to its member. Bruck's takes log n rounds, in which
 * blocks travel together, all padded to the longest. A member knows only its own blocks, so unless all are known to be
 * equal, the members first find the longest.
 */
public final class AllToAll extends Algorithm {
    /** The step's reduction, which finds the longest block. */
    public static final Reduction LONGEST = new Reduction(ElementType.LONG, Operator.MAX);

    /** Up to this many members, pairwise has no more rounds than Bruck's and the search for the longest block. */
    private static final int FEW = 9;

    /** Bruck's sends each byte (log n) / 2 times, so it suits blocks that are this much shorter than large data. */
    private static final int SMALL_BLOCK_DIVISOR = 64;

    private enum Phase {
        SEARCH,
        CHOICE,
        PAIRWISE,
        BRUCK
    }

    private final MemorySegment longest = MemorySegment.ofArray(new long[1]);
    private long[] sendStarts = {};
    private long[] receiveStarts = {};
    private Phase phase = Phase.PAIRWISE;

    public AllToAll(Plan plan) {
        super(plan);
    }

    /** With {@code even}, all members' blocks have one size. */
    public Algorithm start(MemorySegment to, MemorySegment from, long[] sendSizes, long[] receiveSizes, boolean even) {
        use(to, from);
        sendStarts = BlockLayout.addUp(sendSizes, sendStarts);
        receiveStarts = BlockLayout.addUp(receiveSizes, receiveStarts);
        plan.copyMeanwhile(incoming(plan.me), outgoing(plan.me));
        Settings.AllToAll wanted = settings.allToAll;
        if (wanted == Settings.AllToAll.PAIRWISE || (wanted == Settings.AllToAll.AUTO && plan.size <= FEW)) {
            return enter(Phase.PAIRWISE, plan.size - 1, 1);
        }
        return even ? choose(sendSizes[0]) : enter(Phase.SEARCH, 1, 1);
    }

    @Override
    public boolean needsResults() {
        return phase == Phase.CHOICE;
    }

    @Override
    public boolean planNext() {
        if (phase == Phase.CHOICE) {
            choose(longest.get(JAVA_LONG, 0));
        }
        return super.planNext();
    }

    @Override
    void planPart(long offset, long length) {
        switch (phase) {
            case SEARCH, CHOICE -> findLongest();
            case PAIRWISE -> swapWith((int) offset + 1);
            case BRUCK -> bruck(offset, length);
        }
    }

    private Algorithm choose(long longestBlock) {
        boolean small = longestBlock <= settings.largeSize / SMALL_BLOCK_DIVISOR;
        if (!small && settings.allToAll != Settings.AllToAll.BRUCK) {
            return enter(Phase.PAIRWISE, plan.size - 1, 1);
        }
        long most = Math.max(1, settings.segmentSize / plan.size);
        scratch = plan.scratch(2 * Math.min(most, longestBlock) * plan.size);
        return enter(Phase.BRUCK, longestBlock, most);
    }

    private Algorithm enter(Phase next, long amount, long most) {
        phase = next;
        return inParts(amount, most);
    }

    private void swapWith(int distance) {
        plan.send(plan.after(distance), outgoing(plan.after(distance)));
        plan.receive(plan.after(-distance), incoming(plan.after(-distance)), Write.AHEAD);
    }

    /** A maximum may count a member twice, so it needs no partners for sizes that are no power of two. */
    private void findLongest() {
        long own = 0;
        for (int member = 0; member < plan.size; member++) {
            own = Math.max(own, member == plan.me ? 0 : sendStarts[member + 1] - sendStarts[member]);
        }
        longest.set(JAVA_LONG, 0, own);
        Range word = plan.range(longest);
        for (int distance = 1; distance < plan.size; distance *= 2) {
            // One word is always within the eager limit, so it has left before the wait changes it.
            plan.send(plan.after(distance), word);
            plan.receiveCombined(plan.after(-distance), word, word, Write.IN_TURN);
            plan.endRound();
        }
        phase = Phase.CHOICE;
    }

    /** Slot i holds the block that travels i places in all. The outbox and the inbox follow the slots. */
    private void bruck(long offset, long length) {
        BlockLayout slots = BlockLayout.ofSize(plan, scratch, length);
        for (int i = 1; i < plan.size; i++) {
            plan.copy(slots.get(i), slice(outgoing(plan.after(i)), offset, length));
        }
        for (int distance = 1; distance < plan.size; distance *= 2) {
            hop(slots, distance);
        }
        for (int i = 1; i < plan.size; i++) {
            Range wanted = slice(incoming(plan.after(-i)), offset, length);
            plan.copy(wanted, plan.slice(slots.get(i), 0, wanted.length));
        }
    }

    /** Moves the slots whose number has this bit by that many places. */
    private void hop(BlockLayout slots, int bit) {
        int outbox = plan.size;
        int inbox = outbox + plan.size / 2;
        int count = 0;
        for (int from = bit; from < plan.size; from += 2 * bit) {
            int run = Math.min(bit, plan.size - from);
            plan.copy(slots.range(outbox + count, outbox + count + run), slots.range(from, from + run));
            count += run;
        }
        plan.send(plan.after(bit), slots.range(outbox, outbox + count));
        plan.receive(plan.after(-bit), slots.range(inbox, inbox + count), Write.IN_TURN);
        for (int from = bit, at = inbox; from < plan.size; from += 2 * bit, at += bit) {
            int run = Math.min(bit, plan.size - from);
            plan.copy(slots.range(from, from + run), slots.range(at, at + run));
        }
        plan.endRound();
    }

    private Range slice(Range block, long offset, long length) {
        long from = Math.min(offset, block.length);
        return plan.slice(block, from, Math.min(length, block.length - from));
    }

    private Range outgoing(int member) {
        return plan.range(source, sendStarts[member], sendStarts[member + 1] - sendStarts[member]);
    }

    private Range incoming(int member) {
        return plan.range(destination, receiveStarts[member], receiveStarts[member + 1] - receiveStarts[member]);
    }
}
