package org.jmca.bcol.iboffload.algorithm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Plan.Write;
import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * The all-to-all algorithms. Pairwise sends each block straight to its member. Bruck's takes log n rounds, in which
 * blocks travel together, all padded to the longest. A member knows only its own blocks, so unless all are known to be
 * equal, the members first find the longest.
 */
public final class AllToAll implements Algorithm {
    /** The step's reduction, which finds the longest block. */
    public static final Reduction LONGEST = new Reduction(ElementType.LONG, Operator.MAX);

    /** Up to this many members, pairwise has no more rounds than Bruck's and the search for the longest block. */
    private static final int FEW = 9;

    /** Bruck's sends each byte (log n) / 2 times, so it suits blocks that are this much shorter than large data. */
    private static final int SMALL_BLOCK_DIVISOR = 64;

    private final Plan plan;
    private final BlockLayout incoming;
    private final BlockLayout outgoing;
    private @Nullable MemorySegment longest;
    private @Nullable Algorithm chosen;

    public AllToAll(Plan plan, BlockLayout incoming, BlockLayout outgoing) {
        this.plan = plan;
        this.incoming = incoming;
        this.outgoing = outgoing;
        plan.copyMeanwhile(incoming.get(plan.me), outgoing.get(plan.me));
        Settings.AllToAll wanted = plan.settings.allToAll;
        if (wanted == Settings.AllToAll.PAIRWISE || (wanted == Settings.AllToAll.AUTO && plan.size <= FEW)) {
            chosen = pairwise();
        }
    }

    /** All members' blocks have that size. */
    public static Algorithm even(Plan plan, MemorySegment destination, MemorySegment source, long block) {
        AllToAll even = new AllToAll(plan, BlockLayout.ofSize(destination, block), BlockLayout.ofSize(source, block));
        return even.chosen != null ? even.chosen : even.choose(block);
    }

    @Override
    public boolean needsResults() {
        return chosen == null;
    }

    @Override
    public boolean planNext() {
        if (chosen == null) {
            if (longest == null) {
                longest = findLongest();
                return true;
            }
            chosen = choose(longest.get(JAVA_LONG, 0));
        }
        return chosen.planNext();
    }

    private Algorithm choose(long longestBlock) {
        boolean small = longestBlock <= plan.settings.largeSize / SMALL_BLOCK_DIVISOR;
        return small || plan.settings.allToAll == Settings.AllToAll.BRUCK ? bruck(longestBlock) : pairwise();
    }

    private Algorithm pairwise() {
        return new Pipeline(plan.size - 1, 1, (round, one) -> {
            int to = plan.after((int) round + 1);
            int from = plan.after(-(int) round - 1);
            plan.send(to, outgoing.get(to));
            plan.receive(from, incoming.get(from), Write.AHEAD);
        });
    }

    /** A maximum may count a member twice, so it needs no partners for sizes that are no power of two. */
    private MemorySegment findLongest() {
        long own = 0;
        for (int i = 1; i < plan.size; i++) {
            own = Math.max(own, outgoing.get(plan.after(i)).byteSize());
        }
        MemorySegment word = MemorySegment.ofArray(new long[] {own});
        for (int distance = 1; distance < plan.size; distance *= 2) {
            // One word is always within the eager limit, so it has left before the wait changes it.
            plan.send(plan.after(distance), word);
            plan.receiveCombined(plan.after(-distance), word, word, Write.IN_TURN);
            plan.endRound();
        }
        return word;
    }

    private Algorithm bruck(long block) {
        long most = Math.max(1, plan.settings.segmentSize / plan.size);
        MemorySegment scratch = plan.scratch(2 * Math.min(most, block) * plan.size);
        return new Pipeline(block, most, (offset, length) -> {
            // Slot i holds the block that travels i places in all. The outbox and the inbox follow the slots.
            BlockLayout slots = BlockLayout.ofSize(scratch, length);
            for (int i = 1; i < plan.size; i++) {
                plan.copy(slots.get(i), slice(outgoing.get(plan.after(i)), offset, length));
            }
            for (int distance = 1; distance < plan.size; distance *= 2) {
                hop(slots, distance);
            }
            for (int i = 1; i < plan.size; i++) {
                MemorySegment wanted = slice(incoming.get(plan.after(-i)), offset, length);
                plan.copy(wanted, slots.get(i).asSlice(0, wanted.byteSize()));
            }
        });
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

    private static MemorySegment slice(MemorySegment block, long offset, long length) {
        long from = Math.min(offset, block.byteSize());
        return block.asSlice(from, Math.min(length, block.byteSize() - from));
    }
}
