package org.jmca.spml.ikrit;

import java.util.concurrent.atomic.AtomicLong;
import org.jmca.spi.job.Progress;

/** An origin's count of what one relay may still have to hold for it. */
final class RelayCredit {
    /** The most bytes that a relay holds for one origin. */
    static final int WINDOW = 1 << 20;

    /** The longest relayed payload, and the amount after which a relay reports what it has passed on. */
    static final int MAX_PIECE = WINDOW / 4;

    private final int pe;
    private final Progress progress;
    private final AtomicLong sent = new AtomicLong();
    private volatile long passedOn;

    RelayCredit(int pe, Progress progress) {
        this.pe = pe;
        this.progress = progress;
    }

    int pe() {
        return pe;
    }

    /** Waits until the relay has room for a message with this payload. */
    void take(int length) {
        long wait = Progress.START;
        while (true) {
            long before = sent.get();
            long after = before + length + Wire.OVERHEAD;
            if (after - passedOn > WINDOW) {
                wait = progress.idle(wait, this);
            } else if (sent.compareAndSet(before, after)) {
                return;
            }
        }
    }

    /** Undoes {@link #take}, for a message that was not sent after all. */
    void giveBack(int length) {
        sent.addAndGet(-(long) length - Wire.OVERHEAD);
    }

    /** Takes the relay's report, and returns false if it cannot be true. */
    boolean renew(long total) {
        if (total < passedOn || total > sent.get()) {
            return false;
        }
        passedOn = total;
        return true;
    }

    @Override
    public String toString() {
        return "credit from the relay PE " + pe;
    }
}
