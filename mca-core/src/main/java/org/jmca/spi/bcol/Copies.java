package org.jmca.spi.bcol;

import java.lang.foreign.MemorySegment;

/** The copy that the steps of collectives share. */
public final class Copies {
    private Copies() {}

    /**
     * Does {@link MemorySegment#copy}, and nothing for a size of 0 or less. The JDK's method is expanded into every
     * caller, which costs the JIT tens of milliseconds each time; this one is compiled once.
     */
    public static void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long size) {
        if (size > 0) {
            MemorySegment.copy(from, fromOffset, to, toOffset, size);
        }
    }
}
