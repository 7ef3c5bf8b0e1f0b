package org.jmca.core.mailbox;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jmca.core.lifecycle.Ending;
import org.jmca.core.team.TeamEngine;
import org.jspecify.annotations.Nullable;

/**
 * Follows a mailbox's wait for other members. A long wait probes the neighbours that have no room, and its successor: if
 * any member is missing from {@code finish}, one that is in it precedes one that is not.
 *
 * <p>It ends the job only if an answer proves that the member will never come. Otherwise the wait goes on, and once it is
 * overdue its probes ask for an {@link AbsenceNote}.
 */
final class StallCheck {
    private final Mailboxes mailboxes;
    private final MailboxEngine mailbox;
    private final TeamEngine team;
    private final Wire wire;
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();

    /** The outbox in which a send waits for room. */
    private volatile @Nullable Outbox awaited;

    /** Whether no member can have left the round. Only then does an answer, of any age, prove a mistake. */
    private boolean needsAllMembers;

    private long began;
    private long nextProbe;

    private record Answer(int pe, int kind, long teamId, long collective) {}

    StallCheck(Mailboxes mailboxes, MailboxEngine mailbox, TeamEngine team) {
        this.mailboxes = mailboxes;
        this.mailbox = mailbox;
        this.team = team;
        this.wire = mailbox.wire;
    }

    /** For progress context. */
    void onAnswer(int pe, int kind, long teamId, long collective) {
        answers.add(new Answer(pe, kind, teamId, collective));
    }

    void beginSend(Outbox outbox) {
        awaited = outbox;
        begin(true);
    }

    void endSend() {
        awaited = null;
    }

    /** Begins the wait for one of the sums of {@code finish}. Any sum but the first may be the last. */
    void beginSum(boolean first) {
        begin(first);
    }

    /** For any thread. */
    boolean isInSend() {
        return awaited != null;
    }

    /** Call it on each turn of the wait. */
    void check() {
        for (Answer answer; (answer = answers.poll()) != null; ) {
            String proof = needsAllMembers ? proofIn(answer) : null;
            if (proof != null) {
                giveUp(answer.pe(), proof);
            }
        }
        long now = System.nanoTime();
        if (now - nextProbe >= 0) {
            nextProbe = now + mailboxes.settings.probeNanos();
            probeAll(now - began >= mailboxes.settings.reportAfter().toNanos());
        }
    }

    /** What the thread waits for, as reports show it. */
    @Override
    public String toString() {
        Outbox outbox = awaited;
        return outbox == null
                ? "room in " + mailbox
                : "room in " + mailbox + " at PE " + wire.pes.get(outbox.neighbour)
                        + ", which must call its poll() or finish()";
    }

    private void begin(boolean needsAll) {
        needsAllMembers = needsAll;
        began = System.nanoTime();
        nextProbe = began + mailboxes.settings.probeNanos();
    }

    private void probeAll(boolean overdue) {
        int urgency = !overdue ? Wire.NOT_OVERDUE : isInSend() ? Wire.SEND_OVERDUE : Wire.FINISH_OVERDUE;
        mailbox.outboxes.forEachBlocked(rank -> probe(rank, urgency));
        // The successor does not hold up a send, but the round can never end if it has gone.
        probe((wire.myRank + 1) % wire.pes.size(), isInSend() ? Wire.NOT_OVERDUE : urgency);
        mailboxes.progress.flush();
    }

    private void probe(int rank, int urgency) {
        int pe = wire.pes.get(rank);
        if (needsAllMembers && mailboxes.closingPeers.isClosing(pe)) {
            giveUp(pe, "has called close() on its Shmem");
        }
        wire.probe(rank, urgency);
    }

    private @Nullable String proofIn(Answer answer) {
        if (answer.kind() == Wire.CLOSED) {
            return "has closed that mailbox";
        }
        if (answer.kind() == Wire.THREAD_ENDED) {
            return "has let the thread that made that mailbox end";
        }
        // Any other thread might yet join the collective. That is asked first, since one may join it and then end.
        if (!dependsOn(answer.pe()) || !mailboxes.isOnlyThread.getAsBoolean()) {
            return null;
        }
        String name = team.teams().nameIfBehind(answer.teamId(), answer.collective(), answer.pe());
        return name == null ? null : "waits for it in a collective on " + name;
    }

    /**
     * Whether only that member's thread can end this wait. A send that waits for a third PE, or for a transport, will
     * return, and the program may then start a thread.
     */
    private boolean dependsOn(int pe) {
        Outbox outbox = awaited;
        return outbox == null || (wire.pes.get(outbox.neighbour) == pe && outbox.lacksCredit());
    }

    private void giveUp(int pe, String reason) {
        int myPe = mailboxes.job.myPe();
        mailboxes.job.end(Ending.deadlock(
                myPe,
                "PE " + myPe + " waits in " + (isInSend() ? "send()" : "finish()") + " of " + mailbox + ", but PE " + pe
                        + " " + reason + "; every member must call finish() first"));
        mailboxes.job.check();
    }
}
