package org.jmca.spi.bcol;

import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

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

    /**
     * Runs an exchange and, unless it shows a mismatch, the data step of this group that {@code data} starts. Members
     * whose calls differ may be in a plain {@link #exchange(Envelope)}, or start another data step.
     *
     * <p>This default runs one after the other. A component saves a latency by starting the data step at once. After a
     * mismatch it must then drop that step and its messages, and leave its memory as it was.
     */
    default Step exchange(Envelope envelope, Supplier<Step> data) {
        return exchange(envelope).then(() -> envelope.mismatch() == null ? data.get() : Step.NOTHING);
    }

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
     * Combines block {@code i} of all sources into the destination of member {@code i}, which is one block long and
     * apart from the source. This default reduces to each member in turn.
     *
     * @param index this member's
     */
    default Step reduceScatter(MemorySegment destination, MemorySegment source, Reduction reduction, int index) {
        return reduceBlocks(destination, source, reduction, index, 0);
    }

    private Step reduceBlocks(MemorySegment destination, MemorySegment source, Reduction how, int index, int root) {
        long block = destination.byteSize();
        if (root * block == source.byteSize()) {
            return Step.NOTHING;
        }
        return reduce(root == index ? destination : MemorySegment.NULL, source.asSlice(root * block, block), how, root)
                .then(() -> reduceBlocks(destination, source, how, index, root + 1));
    }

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

    /** An {@link #allToAll} in which all members' blocks are known to have one size, which {@code sizes} repeats. */
    default Step evenAllToAll(MemorySegment destination, MemorySegment source, long[] sizes) {
        return allToAll(destination, source, sizes, sizes);
    }

    /**
     * Gives up the steps under way, if any, because the job has failed or this PE is closing. Afterwards the component
     * must not touch their memory, which is the application's again, and only {@link #close} follows. A component that
     * works only inside {@link Step#advance} has nothing to do.
     */
    default void abandon() {}

    /** Frees this member's end, between steps. Other members may still be finishing the last one. */
    void close();
}
