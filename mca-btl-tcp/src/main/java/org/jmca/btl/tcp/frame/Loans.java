package org.jmca.btl.tcp.frame;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jmca.spi.btl.Completion;
import org.jspecify.annotations.Nullable;

/**
 * The payloads that one peer's sender has borrowed, until they are given back. One that the kernel has copied can go
 * back at once. One whose pages it has taken is read until the peer has it, so that waits for a receipt. A mark is the
 * number of a message, from 1. Callers take turns.
 */
public final class Loans {
    /** As a mark: the loan needs no receipt. */
    public static final long COPIED = 0;

    private static final int MOST = 64;

    private final Queue<Completion> unconfirmed = new ArrayDeque<>(2);
    private final Queue<Completion> returnable = new ArrayDeque<>(2);

    /** The marks of the unconfirmed loans, in a ring. */
    private final long[] marks = new long[MOST];

    private int oldest;
    private @Nullable Completion unwritten;
    private long unwrittenMark;
    private long receiptNeeded;

    public boolean hasRoom() {
        return unwritten == null && unconfirmed.size() + returnable.size() < MOST;
    }

    public void add(Completion lender, long mark) {
        unwritten = lender;
        unwrittenMark = mark;
    }

    /** Notes that all are with the kernel, and says whether that is news. */
    public boolean written() {
        Completion lender = unwritten;
        if (lender == null) {
            return false;
        }
        unwritten = null;
        if (unwrittenMark == COPIED) {
            returnable.add(lender);
        } else {
            marks[(oldest + unconfirmed.size()) % MOST] = unwrittenMark;
            unconfirmed.add(lender);
            receiptNeeded = unwrittenMark;
        }
        return true;
    }

    /** The mark that a receipt must reach to end all loans that are written. */
    public long receiptNeeded() {
        return receiptNeeded;
    }

    /** Notes that the peer has all messages up to that one, or never will. */
    public void confirmed(long mark) {
        while (!unconfirmed.isEmpty() && marks[oldest] <= mark) {
            returnable.add(unconfirmed.remove());
            oldest = (oldest + 1) % MOST;
        }
    }

    public boolean hasReturnable() {
        return !returnable.isEmpty();
    }

    public @Nullable Completion nextReturnable() {
        return returnable.poll();
    }
}
