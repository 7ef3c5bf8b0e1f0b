package org.jmca.bcol.iboffload.flow;

import java.util.ArrayDeque;

/** The credits of one queue of a link, in both directions. A credit is the right to one receive buffer. */
public final class Window {
    /** Messages that arrived before their wait task ran. Each holds a receive credit. */
    public final ArrayDeque<Fragment> early = new ArrayDeque<>(2);

    private final int size;
    private int sendCredits;
    private int reserved;
    private int receiveCredits;
    private int owed;

    public Window(int size) {
        this.size = size;
        sendCredits = size;
        receiveCredits = size;
    }

    public boolean canReserve() {
        return sendCredits > 0;
    }

    /** Takes a send credit for a task that is being posted. */
    public void reserve() {
        sendCredits--;
        reserved++;
    }

    /** The task's message has left with its credit. */
    public void spend() {
        reserved--;
    }

    /** Takes back credits from the peer, and says whether it had that many. */
    public boolean refund(int count) {
        sendCredits += count;
        return sendCredits + reserved <= size;
    }

    /** Accounts for an arriving message, and says whether its sender had a credit. */
    public boolean admit() {
        return --receiveCredits >= 0;
    }

    /** A message has been used. Says whether so much is owed that it should not wait for a message to ride on. */
    public boolean consumed() {
        return 2 * ++owed >= size;
    }

    public void dropEarly() {
        for (; !early.isEmpty(); owed++) {
            early.remove().release();
        }
    }

    public int owed() {
        return owed;
    }

    /** What was owed is on its way. */
    public void repaid() {
        receiveCredits += owed;
        owed = 0;
    }

    /** The credits that are neither free, nor with the peer, nor owed to it: none, between steps. */
    public int held() {
        return reserved + size - receiveCredits - owed;
    }
}
