package org.jmca.btl.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** A connection's bytes. Each call returns how many it has moved, which may be none: it never waits. */
interface ByteStream {
    /** Reads at most {@code length} bytes, which is positive, or returns -1 at the end of the stream. */
    int read(Block into, int at, int length) throws IOException;

    /** Reads as much as fits into native memory of the application's, or nothing if that has been freed. */
    int readInto(MemorySegment place) throws IOException;

    /** With {@code more}, the bytes may wait for the next write, to share its packet. */
    int write(Block from, int at, int length, boolean more) throws IOException;

    /**
     * Writes a payload that was lent, from that position on.
     *
     * @param inPlace whether the kernel is to take its pages instead of a copy
     * @throws IllegalStateException if it has been freed
     */
    int writeLent(MemorySegment payload, int from, boolean inPlace) throws IOException;

    /** Must follow a payload that was written in place, whose end may wait for more until then. */
    void push();
}
