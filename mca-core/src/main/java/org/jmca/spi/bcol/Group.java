package org.jmca.spi.bcol;

import java.lang.foreign.MemorySegment;

/**
 * One member's end of one level of a team.
 *
 * <p>Members start the same steps in the same order, each only after its previous one is done, but one may be steps
 * ahead of another. Calls on a group and its steps come from one thread at a time, not always the same, outside
 * progress context, and never wait. Core flushes the transports after a step.
 *
 * <p>The data steps follow an exchange that has shown the members' arguments to match. Memory is of exactly the size
 * that the step uses, perhaps 0, on the Java heap or off it, accessible to every thread and aligned to its elements.
 * Destination and source are disjoint, except that they may be the same memory in reductions and scans. Memory that
 * only the root uses is empty elsewhere. A root is an index.
 *
 * <p>Floating-point results depend on the order of combining, so that order may depend only on the group, the
 * parameters and the size, and members that get the same result must get the same bits, those of a NaN aside.
 */
public interface Group {
    /**
     * Leaves every member with the merge of all members' envelopes, which may differ in size. The steps that it takes
     * must not depend on their contents. What a member wrote to memory before it is visible to the others after it.
     */
    Step exchange(Envelope envelope);

    /** Leaves member 0 with the merge of all members' envelopes. The others' are undefined until the fan-out. */
    Step fanIn(Envelope envelope);

    /** Gives member 0's envelope to all. It follows each fan-in. */
    Step fanOut(Envelope envelope);

    /** Copies the root's data to all. */
    Step broadcast(MemorySegment data, int root);

    /** Combines all sources into the root's destination. */
    Step reduce(MemorySegment destination, MemorySegment source, Reduction reduction, int root);

    /** Combines all sources into every destination. */
    Step allReduce(MemorySegment destination, MemorySegment source, Reduction reduction);

    /**
     * Combines the sources of the members before this one, and its own if {@code inclusive}. Otherwise member 0's
     * destination is undefined: core fills it.
     */
    Step scan(MemorySegment destination, MemorySegment source, Reduction reduction, boolean inclusive);

    /** Puts all sources, which are of one size, into the root's destination in member order. */
    Step gather(MemorySegment destination, MemorySegment source, int root);

    /** Deals equal blocks of the root's source to the destinations in member order. */
    Step scatter(MemorySegment destination, MemorySegment source, int root);

    /** Puts all sources into every destination in member order. {@code sizes} has each member's size in bytes. */
    Step allGather(MemorySegment destination, MemorySegment source, long[] sizes);

    /** Sends a block to each member and receives one from each. Blocks are packed in member order; sizes are bytes. */
    Step allToAll(MemorySegment destination, MemorySegment source, long[] sendSizes, long[] receiveSizes);

    /** Frees this member's end, between steps. Other members may still be finishing the last one. */
    void close();
}
