package org.jmca.spi.pml;

/** Messages that share one buffer limit, and match only each other. Any thread may use it, in any context. */
public interface MessageSpace {
    /** Makes a request, which serves for one operation after another. */
    MessageRequest newRequest();

    /** Ends a context's unmatched receives and probes as {@code CLOSED}, and drops its messages. Its sends go on. */
    void close(long context);

    /** Whether every send so far has at least been announced to its target. */
    boolean isAnnounced();

    /**
     * Whether that PE's send with that {@linkplain MessageRequest#sendId id} is {@linkplain Messages.Limit held back} for
     * want of a receive here.
     */
    boolean holdsBack(int source, int sendId);
}
