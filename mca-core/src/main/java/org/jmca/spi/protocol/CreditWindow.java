package org.jmca.spi.protocol;

import java.util.concurrent.atomic.AtomicLong;
import org.jmca.spi.job.Progress;

/**
 * The sender's end of credit-based flow control: how much one peer may still have to hold. The unit is the protocol's,
 * such as bytes or buffers. A cost larger than the whole window is granted once nothing else is outstanding. Any
 * threads may use it, and all but {@link #take} is for progress context too. The other end is a {@link CreditLedger}.
 */
public final class CreditWindow {
    private final long size;
    private final AtomicLong taken = new AtomicLong();
    private final AtomicLong returned = new AtomicLong();

    /** Makes a window with all of its credit available. */
    public CreditWindow(long size) {
        this.size = size;
    }

    /** Whether {@link #tryTake} would succeed just now. */
    public boolean canTake(long cost) {
        return returned.get() >= returnsNeeded(cost);
    }

    /** Takes credit if there is enough. */
    public boolean tryTake(long cost) {
        for (long before = taken.get(); returned.get() >= returnsNeeded(before, cost); before = taken.get()) {
            if (taken.compareAndSet(before, before + cost)) {
                return true;
            }
        }
        return false;
    }

    /** Takes credit, and drives progress until there is enough. For {@code what}, see {@link Progress#idle}. */
    public void take(long cost, Progress progress, Object what) {
        for (long wait = Progress.START; !tryTake(cost); ) {
            wait = progress.shouldPark(wait)
                    ? progress.watch(wait, what, () -> canTake(cost), Progress.FOREVER)
                    : progress.idle(wait, what);
        }
    }

    /** Takes credit even if there is too little, for a message that the peer has chosen to hold. */
    public void charge(long cost) {
        taken.addAndGet(cost);
    }

    /** Undoes a take, for a message that was not sent after all. */
    public void cancel(long cost) {
        taken.addAndGet(-cost);
    }

    /** Takes back an amount that the peer has freed. Returns false, and changes nothing, if it never had that much. */
    public boolean refund(long amount) {
        for (long before = returned.get(); amount >= 0 && amount <= taken.get() - before; before = returned.get()) {
            if (returned.compareAndSet(before, before + amount)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Like {@link #refund}, given the peer's {@linkplain CreditLedger#report total} since the start. Totals may be
     * repeated, and may overtake each other.
     */
    public boolean renew(long total) {
        if (total < 0 || total > taken.get()) {
            return false;
        }
        returned.accumulateAndGet(total, Math::max);
        return true;
    }

    /** The credit that has been taken and has not come back. */
    public long outstanding() {
        return taken.get() - returned.get();
    }

    /** The total that the peer must have returned before this cost can be taken. A blocked sender may tell the peer. */
    public long returnsNeeded(long cost) {
        return returnsNeeded(taken.get(), cost);
    }

    private long returnsNeeded(long takenSoFar, long cost) {
        return takenSoFar + Math.min(0, cost - size);
    }
}
