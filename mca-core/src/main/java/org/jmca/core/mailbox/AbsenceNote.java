package org.jmca.core.mailbox;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.core.os.Threads;
import org.jmca.core.progress.ThreadReport;

/**
 * Tells the user, once, that a mailbox's thread waits for something else while another member has long waited for it.
 * That is no certain deadlock: a third PE, another thread or a timeout may end either wait. The absent member makes the
 * note, so there is only one however many wait for it. A thread that computes gets none, nor does one that serves the
 * mailbox between short waits.
 */
final class AbsenceNote {
    private final Mailboxes mailboxes;
    private final MailboxEngine mailbox;

    /** Set during a look at the thread, and for good after the note. It guards the next three. */
    private final AtomicBoolean busy = new AtomicBoolean();

    private long nextLook = System.nanoTime();
    private String lastSeen = "";
    private int visitsAtLastLook;

    /** How often the thread has served the mailbox. Only a change matters. */
    private final AtomicInteger visits = new AtomicInteger();

    AbsenceNote(Mailboxes mailboxes, MailboxEngine mailbox) {
        this.mailboxes = mailboxes;
        this.mailbox = mailbox;
    }

    /** For the mailbox's thread, each time that it serves the mailbox. */
    void onVisit() {
        visits.setOpaque(visits.getPlain() + 1);
    }

    /** For progress context, which has no time to read a thread's stack. That PE's call is overdue. */
    void onOverdue(int pe, String call) {
        if (mailbox.isAttended() || busy.getAndSet(true)) {
            return;
        }
        if (System.nanoTime() - nextLook < 0) {
            busy.set(false);
            return;
        }
        Threads.start(Threads.daemon("jmca-survey-" + mailboxes.job.myPe(), () -> look(pe, call)));
    }

    /**
     * It takes two looks that see the same wait, since one may catch the thread between two spells of work. A visit in
     * between shows that they were two waits at one line, such as those of a loop of sends.
     */
    private void look(int pe, String call) {
        int visitsBefore = visits.getOpaque();
        String wait =
                ThreadReport.waitOf(mailboxes.progress, mailbox.owner.thread).orElse("");
        if (wait.isEmpty()
                || !wait.equals(lastSeen)
                || visits.getOpaque() != visitsAtLastLook
                || mailbox.isAttended()) {
            lastSeen = wait;
            visitsAtLastLook = visitsBefore;
            nextLook = System.nanoTime() + mailboxes.settings.probeNanos() / 2;
            busy.set(false);
            return;
        }
        int myPe = mailboxes.job.myPe();
        String remedy = mailbox.owner.inHandler
                ? "A handler must not wait for what another member does after its send() or finish()"
                : "Call finish() before waiting for another member, or poll() between short waits";
        mailboxes.note.accept("PE " + pe + " waits in " + call + " of " + mailbox + " for PE " + myPe
                + ", which handles no items while it waits too:\n    PE " + myPe + ": " + wait
                + "\nThat is a deadlock unless another thread or PE, or a timeout, ends the wait of PE " + myPe + ". "
                + remedy + ".");
    }
}
