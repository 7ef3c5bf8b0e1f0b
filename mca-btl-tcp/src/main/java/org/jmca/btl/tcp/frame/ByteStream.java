package org.jmca.btl.tcp.frame;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * A connection's bytes. Each call returns how many it has moved, which may be none: it never waits. Reads take a
 * positive length, and throw {@link java.io.EOFException} at the end. A segment is the application's memory, and a call
 * throws {@link IllegalStateException} if that has been freed.
 */
public interface ByteStream {
    int read(FrameBuffer into, int at, int length) throws IOException;

    int read(MemorySegment into, long at, int length) throws IOException;

    /** With {@code more}, the bytes may wait for the next write, to share its packet. */
    int write(FrameBuffer from, int at, int length, boolean more) throws IOException;

    int write(MemorySegment from, long at, int length, boolean more) throws IOException;
}
