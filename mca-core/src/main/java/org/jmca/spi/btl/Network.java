package org.jmca.spi.btl;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** The selected transports, as the protocols above them see them. Progress context may use it. */
public interface Network {
    /**
     * The trait, set by a transport, of a PE whose adapter has atomics. With it a protocol can know at start-up what
     * every PE can do.
     */
    String DEVICE_ATOMICS = "btl.device_atomics";

    /**
     * The trait, set by a transport, of a PE whose endpoints have an {@link Endpoint#introduction}. It costs the job two
     * more fences at start-up.
     */
    String INTRODUCTIONS = "btl.introductions";

    /**
     * Opens a protocol's channel, in {@code init}. Every PE that uses it opens it under the same name. If the receiver
     * throws, the job fails with that message. After a failure it gets no more messages.
     */
    Channel channel(String name, Receiver receiver);

    /** The endpoint of the best transport to a PE. This PE's own is mapped. Send through a channel, not through it. */
    Endpoint endpoint(int pe);

    /**
     * The rails of the best transport that has any to a PE, even where a better transport carries the messages. Every
     * PE that may be the target of such rails must ask for its own in {@code init}, which keeps that transport polled.
     */
    List<Rail> rails(int pe);

    /** Returns a heap segment of a PE whose endpoint is mapped. */
    default MemorySegment map(int pe, int segment) {
        return endpoint(pe).map(segment);
    }
}
