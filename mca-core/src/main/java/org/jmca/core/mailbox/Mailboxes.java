package org.jmca.core.mailbox;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.lifecycle.Lifecycle;
import org.jmca.core.message.ApplicationThreads;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.core.team.AsyncDriver;
import org.jmca.core.team.TeamEngine;
import org.jmca.core.team.TeamServices;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Landing;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.ClosingPeers;
import org.jspecify.annotations.Nullable;

/** A PE's open mailboxes, the threads that own them, and their channel. */
public final class Mailboxes implements Receiver, TeamServices.Guard {
    final JobState job;
    final ProgressEngine progress;
    final ClosingPeers closingPeers;
    final MailboxSettings settings;
    final Lifecycle lifecycle;
    final BooleanSupplier isOnlyThread;
    final Consumer<String> note;

    private final Network network;
    private final Channel channel;
    private final Map<Thread, Owner> owners = new ConcurrentHashMap<>();

    /** Copied on each change, so that progress context finds a mailbox with no lock and no garbage. */
    private volatile MailboxEngine[] open = {};

    public Mailboxes(
            JobState job,
            ProgressEngine progress,
            Network network,
            ClosingPeers closingPeers,
            MailboxSettings settings,
            Lifecycle lifecycle,
            AsyncDriver callbacks,
            Consumer<String> note) {
        this.job = job;
        this.progress = progress;
        this.network = network;
        this.closingPeers = closingPeers;
        this.settings = settings;
        this.lifecycle = lifecycle;
        this.isOnlyThread = () -> ApplicationThreads.isCallerTheOnlyOne(callbacks);
        this.note = note;
        this.channel = network.channel("core.mailboxes", this);
    }

    @Override
    public void checkMayStart() {
        Owner owner = currentOwner();
        if (owner != null) {
            job.check();
            owner.checkOutsideHandlers("a collective");
            owner.checkFinished("a collective", null);
        }
    }

    @Override
    public void waitsIn(long teamId, long collective) {
        Owner owner = currentOwner();
        if (owner != null) {
            owner.waitsIn(teamId, collective);
        }
    }

    /** Throws if any thread has items that closing the PE would lose. */
    public void checkAllFinished() {
        for (Owner owner : owners.values()) {
            MailboxEngine busy = owner.unfinished;
            if (busy != null) {
                throw new IllegalStateException("thread '" + owner.thread.getName() + "' has unfinished sends on "
                        + busy + "; every member must call its finish() before close()");
            }
        }
    }

    /** Has each mailbox's next send look at the job's state. For any context. */
    public void alertAll() {
        for (MailboxEngine mailbox : open) {
            mailbox.alert();
        }
    }

    @Override
    public void receive(
            int source, int kind, long teamId, long sender, long c, long d, MemorySegment buffer, long at, int bytes) {
        MailboxEngine mailbox = find(teamId, Wire.high(sender));
        if (mailbox == null) {
            // Items are dropped here, but not unnoticed: their sender's finish needs this PE, and so will probe.
            if (kind == Wire.PROBE) {
                channel.post(source, Wire.CLOSED, teamId, sender, 0, 0);
            }
            return;
        }
        switch (kind) {
            case Wire.PIECE -> {
                if (mailbox.inbox.onPiece(Wire.low(sender), (int) c, Wire.high(d), Wire.low(d), buffer, at, bytes)) {
                    mailbox.alert();
                }
            }
            case Wire.CREDIT -> {
                mailbox.outboxes.onCredit(Wire.low(sender), c);
                mailbox.alert();
            }
            case Wire.PROBE -> answerProbe(mailbox, source, sender, c);
            case Wire.CLOSED, Wire.THREAD_ENDED, Wire.IN_COLLECTIVE -> mailbox.stalls.onAnswer(source, kind, c, d);
            default -> throw new IllegalArgumentException("its kind, " + kind + ", is unknown");
        }
    }

    @Override
    public boolean landing(int source, int kind, long teamId, long sender, long c, long d, int bytes, Landing place) {
        MailboxEngine mailbox = kind == Wire.PIECE ? find(teamId, Wire.high(sender)) : null;
        return mailbox != null && mailbox.inbox.landing(Wire.low(sender), Wire.high(d), Wire.low(d), place);
    }

    Wire newWire(TeamEngine team, int number) {
        return new Wire(channel, network, job.profiler(), team.id(), number, team.rank(), team.pes());
    }

    /** The calling thread's state, which {@link #add} keeps if it is new. */
    Owner ownerToBe() {
        Owner owner = currentOwner();
        return owner != null ? owner : new Owner();
    }

    synchronized void add(MailboxEngine mailbox) {
        MailboxEngine[] more = Arrays.copyOf(open, open.length + 1);
        more[open.length] = mailbox;
        open = more;
        if (mailbox.owner.openMailboxes++ == 0) {
            owners.put(mailbox.owner.thread, mailbox.owner);
        }
    }

    synchronized void remove(MailboxEngine mailbox) {
        open = Arrays.stream(open).filter(other -> !other.equals(mailbox)).toArray(MailboxEngine[]::new);
        if (--mailbox.owner.openMailboxes == 0) {
            owners.remove(mailbox.owner.thread);
        }
    }

    private void answerProbe(MailboxEngine mailbox, int source, long sender, long urgency) {
        // In this order, since the wait that is found must not be that of this mailbox's own finish.
        Owner.Collective wait = mailbox.owner.latestWait();
        if (!mailbox.owner.thread.isAlive()) {
            channel.post(source, Wire.THREAD_ENDED, mailbox.wire.teamId, sender, 0, 0);
        } else if (wait != null && !mailbox.isFinishing()) {
            channel.post(source, Wire.IN_COLLECTIVE, mailbox.wire.teamId, sender, wait.teamId(), wait.number());
        }
        if (urgency != Wire.NOT_OVERDUE) {
            mailbox.absence.onOverdue(source, urgency == Wire.SEND_OVERDUE ? "send()" : "finish()");
        }
    }

    @Nullable
    Owner currentOwner() {
        return open.length == 0 ? null : owners.get(Thread.currentThread());
    }

    private @Nullable MailboxEngine find(long teamId, int number) {
        MailboxEngine[] all = open;
        for (int i = all.length - 1; i >= 0; i--) {
            if (all[i].wire.teamId == teamId && all[i].wire.number == number) {
                return all[i];
            }
        }
        return null;
    }
}
