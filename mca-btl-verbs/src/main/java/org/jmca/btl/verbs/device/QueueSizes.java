package org.jmca.btl.verbs.device;

/**
 * How many of each buffer one device gets: what the settings ask for, cut down to the device's limits.
 *
 * <p>Every work request that will make a completion holds one buffer, if only a word. So the buffers bound the entries
 * in the completion queue, which would be lost for good if it overflowed.
 *
 * @param datagrams for each port, and each direction
 */
public record QueueSizes(int ports, int queueDepth, int receives, int sends, int bounces, int words, int datagrams) {
    private static final int BOUNCES = 16;
    private static final int WORDS = 512;
    private static final int DATAGRAMS = 64;
    /** A broken connection also completes its unsignalled requests. The queue has room for this many of them. */
    private static final int BROKEN_AT_ONCE = 4;

    static QueueSizes fit(Settings settings, Limits limits) {
        QueueSizes sizes = new QueueSizes(
                limits.ports(),
                Math.min(settings.queueDepth(), limits.queueDepth()),
                Math.min(settings.receiveBuffers(), limits.sharedReceives()),
                settings.sendBuffers(),
                BOUNCES,
                WORDS,
                Math.min(DATAGRAMS, limits.queueDepth()));
        while (sizes.completions() > limits.completions() && !sizes.equals(sizes.halved())) {
            sizes = sizes.halved();
        }
        return sizes;
    }

    public int completions() {
        return receives + sends + bounces + words + 2 * ports * datagrams + BROKEN_AT_ONCE * queueDepth;
    }

    private QueueSizes halved() {
        return new QueueSizes(
                ports, half(queueDepth), half(receives), half(sends), half(bounces), half(words), half(datagrams));
    }

    private static int half(int count) {
        return Math.ceilDiv(count, 2);
    }
}
