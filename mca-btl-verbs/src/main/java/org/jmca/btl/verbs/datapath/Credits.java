package org.jmca.btl.verbs.datapath;

/**
 * One connection's flow control. A message costs a credit, which comes back once the peer has taken the message, so
 * that no sender can fill a shared receive queue by itself. Guarded by its connection.
 */
public final class Credits {
    private final int window;
    private int available;
    private int owed;

    public Credits(int window) {
        this.window = window;
        this.available = window;
    }

    public boolean canSend() {
        return available > 0;
    }

    /** What the next header returns to the peer. */
    public int owed() {
        return owed;
    }

    /** A header of that type has left, with all that was {@link #owed}. */
    public void sent(int type) {
        owed = 0;
        if (type == MessageHeader.MESSAGE) {
            available--;
        }
    }

    /** A header has arrived. Returns false, and changes nothing, if the peer has broken the rules. */
    public boolean received(int type, int returned) {
        int cost = type == MessageHeader.MESSAGE ? 1 : 0;
        if (returned > window - available || owed + cost > window) {
            return false;
        }
        available += returned;
        owed += cost;
        return true;
    }

    /** Whether half the window is owed, so that the credits go in a message of their own instead of piggybacked. */
    public boolean overdue() {
        return 2 * owed >= window;
    }
}
