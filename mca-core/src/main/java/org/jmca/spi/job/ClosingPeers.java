package org.jmca.spi.job;

/** Tells a wait that the PE it depends on is in {@code close}, and so will never do its part. */
public interface ClosingPeers {
    /**
     * A suggestion for a plugin's wait: with fewer turns of {@link Progress#idle} it is still spinning, and need not ask.
     * JMCA's own code does not read it.
     */
    int QUICK_TURNS = 512;

    /**
     * Whether that PE has been waiting in {@code close} for a while. All that it did before has then arrived here, so
     * look at the wait's own condition once more before giving up. The first call asks the PE, and later ones cost one
     * read. It is false for this PE itself. Not for progress context.
     */
    boolean isClosing(int pe);
}
