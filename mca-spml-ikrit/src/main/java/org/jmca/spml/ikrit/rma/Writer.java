package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;

/** A way to put contiguous bytes into one peer's heap. No transfer is empty. */
public interface Writer {
    void putValue(long location, long value, int width);

    /** Unless it is blocking, it may go on reading the source until its lane is complete. */
    void put(long location, MemorySegment source, boolean blocking);
}
