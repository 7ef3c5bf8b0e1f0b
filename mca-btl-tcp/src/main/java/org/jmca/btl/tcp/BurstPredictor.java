package org.jmca.btl.tcp;

/**
 * Guesses whether a message should leave at once or wait to be coalesced. A burst tends to be like those before it.
 * After two lone messages, as in a ping-pong, the next goes out at once; after several together, such as a put and its
 * quiet, the first waits for the others. Looking at one burst only would always guess wrong where the two kinds
 * alternate, as they do in broadcasts from changing roots. The {@link Sender}'s monitor guards it.
 */
final class BurstPredictor {
    private int burst;
    private long burstStart;
    private boolean lastWasAlone = true;

    BurstPredictor(int currentBurst) {
        burst = currentBurst - 1;
    }

    /** Takes the {@link FlushQueue#burst} of a message, and how many messages the connection accepted before it. */
    boolean isProbablyAlone(int current, long accepted) {
        if (current == burst) {
            return false;
        }
        boolean earlierWasAlone = lastWasAlone;
        lastWasAlone = accepted - burstStart <= 1;
        burst = current;
        burstStart = accepted;
        return lastWasAlone && earlierWasAlone;
    }
}
