package org.jmca.core.mailbox;

import java.util.function.BooleanSupplier;
import org.jmca.spi.job.Progress;

/** How a mailbox's thread waits for room, and for the end of a round. It handles items meanwhile. */
final class Waits {
    private static final int WRITTEN = 0;
    private static final int CONSUMED = 1;

    private final MailboxEngine mailbox;
    private final TeamMailboxes siblings;
    private final Progress progress;
    private final Inbox inbox;
    private final Outboxes outboxes;
    private final StallCheck stalls;
    private final BooleanSupplier finishTurn = this::finishTurn;
    private final long[] sums = new long[2];

    /** Whether the wait has nothing to do until the next alert. */
    private boolean settled;

    Waits(MailboxEngine mailbox, TeamMailboxes siblings) {
        this.mailbox = mailbox;
        this.siblings = siblings;
        this.progress = siblings.all.progress;
        this.inbox = mailbox.inbox;
        this.outboxes = mailbox.outboxes;
        this.stalls = mailbox.stalls;
    }

    /** Returns when the outbox has shipped that many words in all. */
    void awaitRoom(Outbox outbox, long words) {
        stalls.beginSend(outbox);
        settled = false;
        try {
            for (long wait = Progress.START; outbox.shippedWords() < words; ) {
                stalls.check();
                wait = progress.idle(wait, stalls);
                wait = isDue() && serveInWait(false) ? Progress.START : wait;
            }
        } finally {
            stalls.endSend();
        }
    }

    /**
     * The four-counter method. The members sum the words that they have written and consumed, again and again. If one
     * sum of the consumed equals the next sum of the written, nothing was left at a moment between the two.
     */
    void awaitTermination() {
        // The first sum does not wait for items, so that it finds a member that has made another call.
        stalls.beginSum(true);
        settled = false;
        sumCounts();
        long consumed;
        do {
            consumed = sums[CONSUMED];
            stalls.beginSum(false);
            awaitIdle();
            sumCounts();
        } while (sums[WRITTEN] != consumed);
    }

    private void sumCounts() {
        sums[WRITTEN] = outboxes.writtenWords();
        sums[CONSUMED] = inbox.consumedWords();
        siblings.sum(mailbox.wire.number, sums, finishTurn);
    }

    private void awaitIdle() {
        long wait = Progress.START;
        for (boolean worked; (worked = finishTurn()) || !outboxes.areEmpty(); ) {
            wait = worked ? Progress.START : progress.idle(wait, mailbox);
        }
    }

    private boolean finishTurn() {
        try {
            stalls.check();
            boolean worked = isDue() && serveInWait(true);
            if (worked) {
                mailbox.pollTransports();
            }
            return worked;
        } catch (RuntimeException e) {
            throw mailbox.failed(e);
        }
    }

    /** A turn with nothing to do must not visit every neighbour, or the JIT spends a PE's core on compiling that. */
    private boolean isDue() {
        return mailbox.isAlerted() || !settled;
    }

    /** Batches that are not full leave only when there is nothing to handle, since handlers may yet fill them. */
    private boolean serveInWait(boolean flush) {
        boolean worked = mailbox.serve() || (flush && outboxes.flush(mailbox.round()));
        // Batches and credit that arrive raise an alert, but room in a transport does not.
        settled = !worked && !outboxes.waitForTransport() && !inbox.owesCredit();
        return worked;
    }
}
