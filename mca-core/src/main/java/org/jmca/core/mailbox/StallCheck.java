package org.jmca.core.mailbox;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jmca.core.lifecycle.Ending;
import org.jmca.core.team.TeamEngine;
import org.jspecify.annotations.Nullable;

/**
 * Ends the job if a mailbox waits for a member that will never come. A long wait probes the neighbours that have no
 * room, and its successor: if any member is missing from {@code finish}, one that is in it precedes one that is not.
 *
 * <p>It is only for a wait during which no member can have left the round: one for room, or for the first count of
 * {@code finish}. An answer of any age then proves the mistake.
 */
final class StallCheck {
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Mailboxes mailboxes;
    private final TeamEngine team;
    private final Wire wire;
    private final Outboxes outboxes;
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private long nextProbe;

    private record Answer(int pe, int kind, long teamId, long collective) {}

    StallCheck(Mailboxes mailboxes, TeamEngine team, Wire wire, Outboxes outboxes) {
        this.mailboxes = mailboxes;
        this.team = team;
        this.wire = wire;
        this.outboxes = outboxes;
    }

    /** For progress context. */
    void onAnswer(int pe, int kind, long teamId, long collective) {
        answers.add(new Answer(pe, kind, teamId, collective));
    }

    void beginWait() {
        nextProbe = System.nanoTime() + PERIOD_NANOS;
    }

    /** Call it on each turn of the wait. */
    void check(MailboxEngine waiting) {
        for (Answer answer; (answer = answers.poll()) != null; ) {
            String reason = reasonIn(answer);
            if (reason != null) {
                giveUp(waiting, answer.pe(), reason);
            }
        }
        if (System.nanoTime() - nextProbe >= 0) {
            beginWait();
            outboxes.forEachBlocked(rank -> probe(waiting, rank));
            probe(waiting, (wire.myRank + 1) % wire.pes.size());
            mailboxes.progress.flush();
        }
    }

    private void probe(MailboxEngine waiting, int rank) {
        int pe = wire.pes.get(rank);
        if (mailboxes.closingPeers.isClosing(pe)) {
            giveUp(waiting, pe, "has called close() on its Shmem");
        }
        wire.probe(rank);
    }

    private @Nullable String reasonIn(Answer answer) {
        if (answer.kind() == Wire.CLOSED) {
            return "has closed that mailbox";
        }
        if (answer.kind() == Wire.THREAD_ENDED) {
            return "has let the thread that made that mailbox end";
        }
        String name = team.teams().nameIfBehind(answer.teamId(), answer.collective(), answer.pe());
        return name == null ? null : "waits for it in a collective on " + name;
    }

    private void giveUp(MailboxEngine waiting, int pe, String reason) {
        int myPe = mailboxes.job.myPe();
        String call = waiting.isFinishing() ? "finish()" : "send()";
        mailboxes.job.end(Ending.deadlock(
                myPe,
                "PE " + myPe + " waits in " + call + " of " + waiting + ", but PE " + pe + " " + reason
                        + "; every member must call finish() first"));
        mailboxes.job.check();
    }
}
