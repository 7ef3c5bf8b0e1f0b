package org.jmca.btl.tcp;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jmca.spi.btl.Completion;
import org.jspecify.annotations.Nullable;

/**
 * The payloads that one peer's sender has borrowed, until they are given back. One that the kernel has copied can go
 * back at once. One whose pages it has taken is read until the peer has it, so that waits for a receipt. Callers take
 * turns.
 */
final class Loans {
    private static final int MOST = 64;

    /** The mark is the number of the message, from 1. */
    private record Loan(Completion lender, long mark, boolean inPlace) {}

    private final Queue<Loan> unconfirmed = new ArrayDeque<>(2);
    private final Queue<Completion> returnable = new ArrayDeque<>(2);
    private @Nullable Loan unwritten;
    private long receiptNeeded;

    boolean hasRoom() {
        return unwritten == null && unconfirmed.size() + returnable.size() < MOST;
    }

    void add(Completion lender, long mark, boolean inPlace) {
        unwritten = new Loan(lender, mark, inPlace);
    }

    /** Notes that all are with the kernel, and says whether that is news. */
    boolean written() {
        Loan loan = unwritten;
        if (loan == null) {
            return false;
        }
        unwritten = null;
        if (loan.inPlace) {
            unconfirmed.add(loan);
            receiptNeeded = loan.mark;
        } else {
            returnable.add(loan.lender);
        }
        return true;
    }

    /** The mark that a receipt must reach to end all loans that are written. */
    long receiptNeeded() {
        return receiptNeeded;
    }

    /** Notes that the peer has all messages up to that one, or never will. */
    void confirmed(long mark) {
        while (!unconfirmed.isEmpty() && unconfirmed.element().mark <= mark) {
            returnable.add(unconfirmed.remove().lender);
        }
    }

    boolean hasReturnable() {
        return !returnable.isEmpty();
    }

    @Nullable
    Completion nextReturnable() {
        return returnable.poll();
    }
}
