package org.jmca.spi.btl;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Takes active messages, in progress context. */
@FunctionalInterface
public interface Receiver {
    /**
     * Takes one message. Its payload is {@code length} bytes of native memory at {@code offset} in {@code buffer},
     * aligned to 8 bytes and valid only during the call, unless it is the place that the receiver has named for it. A
     * receiver may send, but never waits.
     *
     * @param tag for a transport, the tag as sent; for a {@link Channel}'s receiver, the kind
     */
    void receive(int source, int tag, long a, long b, long c, long d, MemorySegment buffer, long offset, int length);

    /**
     * Names the place of a long payload that is still arriving, so that a transport may save a copy. No transport has
     * to ask. One that does asks again before each part that it writes there, and then passes the same memory and offset
     * to {@link #receive}. A transport may also pass the place over, so look at what {@code receive} gets.
     *
     * <p>If the answer turns false meanwhile, it drops the message. Parts may end in the middle of an
     * element, so the place must be one that nobody reads yet.
     *
     * @return {@code place.at(memory, offset)}, or false to have the payload in the transport's buffer
     */
    default boolean landing(int source, int tag, long a, long b, long c, long d, int length, Landing place) {
        MemorySegment memory = landing(source, tag, a, b, c, d, length);
        return memory != null && place.at(memory, 0);
    }

    /**
     * A simpler form of {@link #landing(int, int, long, long, long, long, int, Landing)}, which asks this one by default.
     *
     * @return native memory of that length, or null to have the payload in the transport's buffer
     */
    default @Nullable MemorySegment landing(int source, int tag, long a, long b, long c, long d, int length) {
        return null;
    }
}
