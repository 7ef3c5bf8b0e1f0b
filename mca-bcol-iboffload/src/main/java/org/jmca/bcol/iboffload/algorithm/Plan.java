package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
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

    protected Plan(int me, int size, Settings settings) {
        this.me = me;
        this.size = size;
        this.settings = settings;
    }

    /** The member that many places after this one, in a ring. */
    int after(int places) {
        return Math.floorMod(me + places, size);
    }

    /** Ends the round, if it has a task. */
    protected abstract void endRound();

    /** Memory until the step ends. An algorithm asks once. */
    protected abstract MemorySegment scratch(long bytes);

    /** Has a copy made that no task depends on, at moments when the step would only wait. */
    protected abstract void copyMeanwhile(MemorySegment destination, MemorySegment source);

    protected abstract void sendEnvelope(int member);

    protected abstract void takeEnvelope(int member);

    protected abstract void mergeEnvelope(int member);

    /** Merges in the envelope that this round began by sending. */
    protected abstract void mergeSentEnvelope();

    protected abstract void send(int member, MemorySegment data);

    /** Sends the combination of two operands, and keeps it nowhere. */
    protected abstract void sendCombined(int member, MemorySegment left, MemorySegment right);

    /** Combines two operands into {@code data}, and sends each piece while it is still in the cache. */
    protected abstract void combineAndSend(int member, MemorySegment data, MemorySegment left, MemorySegment right);

    protected abstract void receive(int member, MemorySegment data, Write when);

    /** Fills {@code data} with the member's message combined with the operand. */
    protected abstract void receiveCombined(int member, MemorySegment data, MemorySegment operand, Write when);

    /** The same, ahead, with the operand of the lower index on the left: two members that swap get the same bits. */
    protected abstract void receiveCombinedInOrder(int member, MemorySegment data, MemorySegment operand);

    protected abstract void combine(MemorySegment data, MemorySegment left, MemorySegment right);

    protected abstract void copy(MemorySegment destination, MemorySegment source);
}
