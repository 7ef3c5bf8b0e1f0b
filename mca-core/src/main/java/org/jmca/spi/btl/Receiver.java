package org.jmca.spi.btl;

import java.lang.foreign.MemorySegment;

/** Takes active messages, in progress context. */
@FunctionalInterface
public interface Receiver {
    /**
     * Takes one message. Its payload is {@code length} bytes of native memory at {@code offset} in {@code buffer},
     * aligned to 8 bytes and valid only during the call. A receiver may send, but never waits.
     *
     * @param tag for a transport, the tag as sent; for a {@link Channel}'s receiver, the kind
     */
    void receive(int source, int tag, long a, long b, long c, long d, MemorySegment buffer, long offset, int length);
}
