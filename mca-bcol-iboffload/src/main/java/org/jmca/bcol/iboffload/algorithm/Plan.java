package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jmca.bcol.iboffload.config.Settings;

/**
 * Where an algorithm writes its rounds, each of which becomes a task list. Peers are named by index. A transfer of no
 * bytes is left out, at both ends.
 *
 * <p>An algorithm cannot deadlock, however few the credits, if it keeps two rules: a message is sent and awaited in the
 * same round of one order that all members share, and a round's sends come before its waits.
 */
public abstract class Plan {
    /** When the memory of a rendezvous receive may be written. */
    public enum Write {
        /** As soon as the list is posted: earlier lists do not use it, or have finished with it if the peer sends. */
        AHEAD,
        /** Only when the earlier lists are done. */
        IN_TURN
    }

    protected final int me;
    final int size;
    protected final Settings settings;

    final Circulant circulant = new Circulant(this);

    private final Tree tree;
    private final List<Range> ranges = new ArrayList<>();
    private final List<BlockLayout> layouts = new ArrayList<>();
    private int rangesInUse;
    private int layoutsInUse;

    @SuppressWarnings("this-escape") // The circulant only keeps the reference.
    protected Plan(int me, int size, Settings settings) {
        this.me = me;
        this.size = size;
        this.settings = settings;
        this.tree = new Tree(me, size, settings.radix);
    }

    /** The member that many places after this one, in a ring. */
    int after(int places) {
        return Math.floorMod(me + places, size);
    }

    /** This member's place in the tree of that root, until a tree of another root is asked for. */
    Tree tree(int root) {
        return tree.rootedAt(root);
    }

    /** A range that lasts until the part being planned ends. Tasks keep copies. */
    Range range(MemorySegment memory, long offset, long length) {
        if (rangesInUse == ranges.size()) {
            ranges.add(new Range());
        }
        return ranges.get(rangesInUse++).set(memory, offset, length);
    }

    Range range(MemorySegment memory) {
        return range(memory, 0, memory.byteSize());
    }

    Range slice(Range range, long offset, long length) {
        return range(range.memory, range.offset + Objects.checkFromIndexSize(offset, length, range.length), length);
    }

    BlockLayout layout() {
        if (layoutsInUse == layouts.size()) {
            layouts.add(new BlockLayout(this));
        }
        return layouts.get(layoutsInUse++);
    }

    void recycleRanges() {
        while (rangesInUse > 0) {
            ranges.get(--rangesInUse).clear();
        }
        while (layoutsInUse > 0) {
            layouts.get(--layoutsInUse).clear();
        }
    }

    /** Ends the round, if it has a task. */
    protected abstract void endRound();

    /** Memory until the step ends. An algorithm asks once. */
    protected abstract MemorySegment scratch(long bytes);

    /** Has a copy made that no task depends on, at moments when the step would only wait. */
    protected abstract void copyMeanwhile(Range destination, Range source);

    protected abstract void sendEnvelope(int member);

    protected abstract void takeEnvelope(int member);

    protected abstract void mergeEnvelope(int member);

    /** Merges in the envelope that this round began by sending. */
    protected abstract void mergeSentEnvelope();

    protected abstract void send(int member, Range data);

    /** Sends the combination of two operands, and keeps it nowhere. */
    protected abstract void sendCombined(int member, Range left, Range right);

    /** Combines two operands into {@code data}, and sends each piece while it is still in the cache. */
    protected abstract void combineAndSend(int member, Range data, Range left, Range right);

    protected abstract void receive(int member, Range data, Write when);

    /** Fills {@code data} with the member's message combined with the operand. */
    protected abstract void receiveCombined(int member, Range data, Range operand, Write when);

    /** The same, ahead, with the operand of the lower index on the left: two members that swap get the same bits. */
    protected abstract void receiveCombinedInOrder(int member, Range data, Range operand);

    protected abstract void combine(Range data, Range left, Range right);

    protected abstract void copy(Range destination, Range source);
}
