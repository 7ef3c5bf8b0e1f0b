package org.jmca.spi.job;

import java.lang.foreign.MemorySegment;

/** The place of one symmetric array, the same on every PE. It starts on a multiple of 128 bytes. */
public interface Region {
    /** The id of its heap segment. */
    int segment();

    /** Where it starts in that segment, in bytes. */
    long offset();

    /** This PE's copy. It becomes inaccessible when the array is freed. */
    MemorySegment local();

    /** Cuts a peer's copy out of a mapping of that peer's whole segment. The result dies with {@link #local}. */
    MemorySegment within(MemorySegment mappedSegment);
}
