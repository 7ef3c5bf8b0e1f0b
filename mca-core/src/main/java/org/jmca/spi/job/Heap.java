package org.jmca.spi.job;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** This PE's symmetric heap. Every PE has segments of the same ids and sizes. Progress context may use it. */
public interface Heap {
    /** Segment ids are below this. The id of a withdrawn segment is used again. */
    int MAX_SEGMENTS = 1024;

    /** What {@link #locate} returns for memory that is not symmetric. */
    long NOWHERE = -1;

    /** Returns a whole segment, or null if there is none of that id. Any number is safe to ask for. */
    @Nullable
    MemorySegment segment(long id);

    /** Returns where memory lies in the heap, for {@link #segmentOf} and {@link #offsetOf}, or {@link #NOWHERE}. */
    long locate(MemorySegment memory);

    /** The location of an offset in a segment: one word, fit for the wire. */
    static long locationOf(int segment, long offset) {
        return offset * MAX_SEGMENTS + segment;
    }

    /** The segment id of a location. */
    static int segmentOf(long location) {
        return (int) (location % MAX_SEGMENTS);
    }

    /** The offset of a location in its segment, in bytes. */
    static long offsetOf(long location) {
        return location / MAX_SEGMENTS;
    }
}
