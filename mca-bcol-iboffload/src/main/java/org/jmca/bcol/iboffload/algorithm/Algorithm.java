package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.config.Settings;

/**
 * One kind of data step, which a group uses again and again. It writes its rounds a part at a time, so that the plan
 * stays short however large the data is, and a member goes on to later parts while others finish earlier ones.
 */
public abstract class Algorithm {
    final Plan plan;
    final Settings settings;

    MemorySegment destination = MemorySegment.NULL;
    MemorySegment source = MemorySegment.NULL;
    MemorySegment scratch = MemorySegment.NULL;

    private long total;
    private long partSize;
    private long planned;

    Algorithm(Plan plan) {
        this.plan = plan;
        this.settings = plan.settings;
    }

    /** Writes the rounds of one part. What its offset and length count is up to the algorithm: mostly bytes. */
    abstract void planPart(long offset, long length);

    /** Writes the next part, or returns false if there is none. */
    public boolean planNext() {
        if (planned == total) {
            return false;
        }
        long length = Math.min(partSize, total - planned);
        planPart(planned, length);
        planned += length;
        plan.recycleRanges();
        return true;
    }

    /** Whether the next part depends on what the parts so far receive. */
    public boolean needsResults() {
        return false;
    }

    /** Lets go of the caller's memory, once nothing more is to be planned. */
    public final void release() {
        use(MemorySegment.NULL, MemorySegment.NULL);
        scratch = MemorySegment.NULL;
        plan.recycleRanges();
    }

    final void use(MemorySegment to, MemorySegment from) {
        destination = to;
        source = from;
    }

    /** Starts on that much, in parts of up to that size. */
    final Algorithm inParts(long amount, long most) {
        total = amount;
        partSize = most;
        planned = 0;
        return this;
    }
}
