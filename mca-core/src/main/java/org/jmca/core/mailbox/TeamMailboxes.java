package org.jmca.core.mailbox;

import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jmca.core.team.CallKind;
import org.jmca.core.team.TeamEngine;

/** Makes one team's mailboxes, and runs their collectives on that team, which so finds members whose calls differ. */
public final class TeamMailboxes {
    /** The widest item of a {@link FixedWidthEngine}: 128 MiB. */
    private static final int MAX_WIDTH = 1 << 24;

    final Mailboxes all;
    final TeamEngine team;
    final Routing routing;

    /** Throws for a rank that the team lacks, as its other calls do. */
    final IntConsumer checkRank;

    /** How many have been made, which is the same on all members. The team's turn guards it. */
    private int made;

    public TeamMailboxes(Mailboxes all, TeamEngine team, IntConsumer checkRank) {
        this.checkRank = checkRank;
        this.all = all;
        this.team = team;
        this.routing = Routing.of(team.pes().size(), all.settings.directLimit());
    }

    public FixedWidthEngine fixedWidth(int width, FixedWidthEngine.Handler handler) {
        if (width < 1 || width > MAX_WIDTH) {
            throw new IllegalArgumentException(
                    "a mailbox's width is from 1 to " + MAX_WIDTH + " longs, but this one is " + width);
        }
        return open(CallKind.LONG_MAILBOX, width, () -> new FixedWidthEngine(this, width, handler));
    }

    public EncodedEngine encoded(EncodedEngine.Handler handler) {
        return open(CallKind.MAILBOX, 0, () -> new EncodedEngine(this, handler));
    }

    /** Throws if this thread still needs the team for a {@code finish}. */
    public void checkMayClose() {
        Owner owner = all.currentOwner();
        MailboxEngine busy = owner == null ? null : owner.unfinished;
        if (busy != null && busy.wire.teamId == team.id() && !all.job.hasStopped(Thread.currentThread())) {
            busy.owner.checkFinished("closing the team", null);
        }
    }

    int nextNumber() {
        return made + 1;
    }

    /** Sums each count over all members, in place. Call it with the team's turn. */
    void sum(int mailbox, long[] counts, BooleanSupplier meanwhile) {
        team.reductions().sum(CallKind.FINISH.signature(), mailbox, counts, meanwhile);
    }

    private <E extends MailboxEngine> E open(CallKind kind, int width, Supplier<E> factory) {
        return all.job.guarded(() -> {
            team.enter();
            try {
                E mailbox = factory.get();
                meet(mailbox, kind, width);
                made++;
                return mailbox;
            } finally {
                team.leave();
            }
        });
    }

    /** The mailbox is entered first, since a quicker member may send before the exchange has ended here. */
    private void meet(MailboxEngine mailbox, CallKind kind, int width) {
        all.add(mailbox);
        try {
            team.data().sync(kind.signature(), width);
        } catch (RuntimeException notMade) {
            all.remove(mailbox);
            throw notMade;
        }
    }
}
