package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;

/** A way to get contiguous bytes from one peer's heap. No transfer is empty. */
public interface Reader {
    long getValue(long location, int width);

    /** Unless it is blocking, the destination is filled only when its lane is complete. */
    void get(long location, MemorySegment destination, boolean blocking);
}
