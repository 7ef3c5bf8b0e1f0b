package org.jmca.spi.pml;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * The source of a send or the destination of a receive. Positions count the bytes of its elements, as if there were no
 * gaps between them. Every thread can access it, and pieces must start at multiples of 8.
 */
public interface MessageBuffer {
    /** The type of its elements. */
    ElementType type();

    /** The size of its elements together. */
    long byteSize();

    /** Its memory, on the Java heap or off it, or null if it has gaps. */
    @Nullable
    MemorySegment contiguous();

    /** Copies a piece out. */
    void read(long position, MemorySegment to, long offset, long length);

    /** Copies a piece in. */
    void write(long position, MemorySegment from, long offset, long length);

    /**
     * In progress context: whether the job has stopped, so that the caller may have left. The memory must then be left
     * alone, and a receive that lacks data must not end as {@code DONE}. A caller leaves only after whatever runs in
     * progress context has returned.
     */
    boolean isAbandoned();
}
