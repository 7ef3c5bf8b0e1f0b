package org.jmca.spi.btl;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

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

    /**
     * Names the place of a long payload that is still arriving, so that a transport may save a copy. The transport asks
     * again before each part that it writes there, and then passes the place to {@link #receive} as the buffer, at offset
     * 0. If the answer turns null meanwhile, it drops the message. Parts may end in the middle of an element, so the
     * place must be one that nobody reads yet.
     *
     * @return native memory of that length, or null to have the payload in the transport's buffer
     */
    default @Nullable MemorySegment landing(int source, int tag, long a, long b, long c, long d, int length) {
        return null;
    }
}
