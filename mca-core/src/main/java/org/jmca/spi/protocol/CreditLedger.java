package org.jmca.spi.protocol;

/**
 * The receiver's end of a {@link CreditWindow}: what one sender's messages hold here, and what is owed to that sender.
 * It is not thread-safe, so use it in progress context or under a lock.
 */
public final class CreditLedger {
    private final long size;
    private long charged;
    private long freed;
    private long reported;

    /** The size is that of the sender's window. */
    public CreditLedger(long size) {
        this.size = size;
    }

    /** Whether the sender can have had the credit for a message of this cost. */
    public boolean admits(long cost) {
        return charged == reported || cost <= size - (charged - reported);
    }

    /** Counts a message that has arrived. */
    public void charge(long cost) {
        charged += cost;
    }

    /** Counts a message whose memory is free again. */
    public void free(long cost) {
        freed += cost;
    }

    /** What has been charged and not freed. */
    public long held() {
        return charged - freed;
    }

    /** The total that has been freed since the start. */
    public long freed() {
        return freed;
    }

    /** What has been freed since the last {@link #report}: the amount for {@link CreditWindow#refund}. */
    public long owed() {
        return freed - reported;
    }

    /** Notes that the sender is being told, and returns the total for {@link CreditWindow#renew}. */
    public long report() {
        reported = freed;
        return freed;
    }
}
