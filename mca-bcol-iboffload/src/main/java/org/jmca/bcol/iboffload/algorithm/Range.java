package org.jmca.bcol.iboffload.algorithm;

import java.lang.foreign.MemorySegment;

/** Some bytes of a memory segment. Unlike a slice it can be used again, so that planning a step makes no garbage. */
public final class Range {
    public MemorySegment memory = MemorySegment.NULL;
    public long offset;
    public long length;

    public Range set(MemorySegment memory, long offset, long length) {
        this.memory = memory;
        this.offset = offset;
        this.length = length;
        return this;
    }

    public void set(Range other) {
        set(other.memory, other.offset, other.length);
    }

    /** Lets go of the memory. */
    public void clear() {
        set(MemorySegment.NULL, 0, 0);
    }

    /** Segments are equal if they start at the same place, as a destination and a source in place do. */
    public boolean startsAt(Range other) {
        return offset == other.offset && memory.equals(other.memory);
    }
}
