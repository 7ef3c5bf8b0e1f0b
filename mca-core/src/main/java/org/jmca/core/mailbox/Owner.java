package org.jmca.core.mailbox;

import org.jspecify.annotations.Nullable;

/** What all mailboxes of one thread share. Only that thread changes it. */
final class Owner {
    final Thread thread = Thread.currentThread();
    int openMailboxes;
    boolean inHandler;

    /** The one mailbox on which the thread has sent since that mailbox's last {@code finish}. */
    volatile @Nullable MailboxEngine unfinished;

    private long teamId;
    private long collective = -1;

    /** One collective, by its team and its place among that team's. */
    record Collective(long teamId, long number) {}

    /** Throws if the thread has unfinished sends on any mailbox but that one. */
    @SuppressWarnings("ReferenceEquality")
    void checkFinished(String call, @Nullable MailboxEngine allowed) {
        MailboxEngine busy = unfinished;
        if (busy != null && busy != allowed) {
            throw new IllegalStateException(call + " is not allowed while this thread has unfinished sends on " + busy
                    + "; every member must call its finish() first");
        }
    }

    void checkOutsideHandlers(String call) {
        if (inHandler) {
            throw new IllegalStateException(call
                    + " is not allowed in a mailbox's handler, which may send on that mailbox, and use one-sided calls"
                    + " and messages. Make this call outside the handler");
        }
    }

    synchronized void waitsIn(long teamId, long collective) {
        this.teamId = teamId;
        this.collective = collective;
    }

    /** The latest collective in which the thread has waited long. It may have ended since. */
    synchronized @Nullable Collective latestWait() {
        return collective < 0 ? null : new Collective(teamId, collective);
    }
}
