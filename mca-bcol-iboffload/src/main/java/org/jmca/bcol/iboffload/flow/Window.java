package org.jmca.bcol.iboffload.flow;

import java.util.ArrayDeque;
import org.jmca.spi.protocol.CreditLedger;
import org.jmca.spi.protocol.CreditWindow;

/** The credits of one queue to one peer, in both directions. A credit is the right to one receive buffer. */
public final class Window {
    /** Messages that arrived before their wait task ran. Each holds a receive credit. */
    public final ArrayDeque<Fragment> early = new ArrayDeque<>(2);

    private final int size;
    private final CreditWindow sending;
    private final CreditLedger receiving;

    /** Credits that posted tasks have taken, and not yet sent a message with. */
    private int reserved;

    public Window(int size) {
        this.size = size;
        sending = new CreditWindow(size);
        receiving = new CreditLedger(size);
    }

    public boolean canReserve() {
        return sending.canTake(1);
    }

    /** Takes a send credit for a task that is being posted, after {@link #canReserve}. */
    public void reserve() {
        sending.tryTake(1);
        reserved++;
    }

    /** The task's message has left with its credit. */
    public void spend() {
        reserved--;
    }

    /** The task has been dropped. */
    public void unreserve() {
        sending.cancel(1);
        reserved--;
    }

    /** Takes back credits from the peer, and says whether it had that many. */
    public boolean refund(int count) {
        return count == 0 || (count <= sending.outstanding() - reserved && sending.refund(count));
    }

    /** Accounts for an arriving message, and says whether its sender had a credit. */
    public boolean admit() {
        boolean had = receiving.admits(1);
        receiving.charge(1);
        return had;
    }

    /** A message has been used. Says whether so much is owed that it should not wait for a message to ride on. */
    public boolean consumed() {
        receiving.free(1);
        return 2 * receiving.owed() >= size;
    }

    public void dropEarly() {
        for (; !early.isEmpty(); receiving.free(1)) {
            early.remove().release();
        }
    }

    public long owed() {
        return receiving.owed();
    }

    /** What was owed is on its way. */
    public void repaid() {
        receiving.report();
    }

    /** The credits that are neither free, nor with the peer, nor owed to it: none, between steps. */
    public long held() {
        return reserved + receiving.held();
    }
}
