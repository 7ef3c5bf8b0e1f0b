package org.jmca.core.mailbox;

import org.jmca.core.lifecycle.JobState;
import org.jmca.core.profile.Activity;
import org.jmca.core.profile.Call;
import org.jmca.core.progress.ProgressEngine;
import org.jspecify.annotations.Nullable;

/** This member's end of one mailbox: who may call what, and what each call does. Subclasses write and read the records. */
public abstract sealed class MailboxEngine permits FixedWidthEngine, EncodedEngine {
    final JobState job;
    final Owner owner;
    final Wire wire;
    final Inbox inbox;
    final Outboxes outboxes;
    final StallCheck stalls;
    final AbsenceNote absence;

    /**
     * The owner while it has unfinished sends here, so that one comparison admits a send. A call that is cut short clears
     * it, since it may leave an outbox full, and the next send must throw the job's failure.
     */
    @Nullable
    Thread sender;

    private final TeamMailboxes siblings;
    private final ProgressEngine progress;
    private final Dispatcher dispatcher;
    private final Waits waits;
    private final @Nullable Outbox[] byTarget;

    /** Whether the next send has more to do than to write its record. */
    private volatile boolean alerted;

    private volatile boolean finishing;
    private boolean closed;
    private int round;

    /** Call it with the team's turn. A batch's capacity is a multiple of {@code recordWords}. */
    MailboxEngine(TeamMailboxes siblings, int recordWords) {
        Mailboxes all = siblings.all;
        int records = Math.max(1, all.settings.batchWords(siblings.routing) / recordWords);
        BatchPool pool = new BatchPool(records * recordWords);
        this.siblings = siblings;
        this.job = all.job;
        this.progress = all.progress;
        this.owner = all.ownerToBe();
        this.wire = all.newWire(siblings.team, siblings.nextNumber());
        this.inbox = new Inbox(wire, siblings.routing, pool);
        this.outboxes = new Outboxes(wire, siblings.routing, pool, inbox);
        this.byTarget = outboxes.byTarget;
        this.stalls = new StallCheck(all, this, siblings.team);
        this.absence = new AbsenceNote(all, this);
        this.dispatcher = new Dispatcher(this, all.lifecycle);
        this.waits = new Waits(this, siblings);
    }

    /** Runs the handler on each record. */
    abstract void handle(Batch batch);

    /** The length of the record that has this header, with the header. */
    abstract int recordWords(long header);

    /** Which of the application's code has thrown, if {@link #handle} does. */
    String culprit() {
        return "the handler";
    }

    /** Handles what has arrived, and sends on what is buffered. */
    public final void poll() {
        checkUsable();
        owner.checkOutsideHandlers("poll()");
        try (var _ = time()) {
            pollTransports();
            boolean _ = outboxes.flush(round);
            boolean _ = serve();
            boolean _ = outboxes.flush(round);
            progress.flush();
        } catch (RuntimeException e) {
            throw failed(e);
        } catch (Error e) {
            sender = null;
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Returns when every item of this round has been handled, on all members. */
    public final void finish() {
        checkUsable();
        owner.checkOutsideHandlers("finish()");
        owner.checkFinished("finish() of another mailbox", this);
        try (var _ = time()) {
            siblings.team.enterToFinish();
            try {
                finishing = true;
                waits.awaitTermination();
            } finally {
                finishing = false;
                siblings.team.leave();
            }
            round++;
            sender = null;
            owner.unfinished = null;
            alert(); // The next round's first batches may be here already.
        } catch (RuntimeException e) {
            dispatcher.throwHandlerFailure(); // The collective has thrown the job's failure in its place.
            throw e;
        } catch (Error e) {
            sender = null;
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Once the job has stopped, it throws nothing. */
    public final void close() {
        if (closed) {
            return;
        }
        if (!job.hasStopped(Thread.currentThread())) {
            checkThread();
            owner.checkOutsideHandlers("close()");
            if (sender != null) {
                owner.checkFinished("close()", null);
            }
        }
        closed = true;
        sender = null;
        siblings.all.remove(this);
    }

    /** Throws what a send to that rank would, and changes nothing. */
    public final void checkSend(int rank) {
        if (rank < 0 || rank >= byTarget.length) {
            siblings.checkRank.accept(rank);
        }
        if (!isSender()) {
            checkUsable();
            siblings.team.checkOpen();
            if (!dispatcher.isInHandler()) {
                owner.checkOutsideHandlers("a send on another mailbox");
            }
            owner.checkFinished("a send on another mailbox", this);
        }
    }

    /** Returns the item, unless it is null. */
    public final <T> T checkItem(@Nullable T item) {
        if (item == null) {
            throw new NullPointerException("an item of " + this + " cannot be null; nothing was sent");
        }
        return item;
    }

    @Override
    public final String toString() {
        return "mailbox " + wire.number + " of " + siblings.team.name();
    }

    /** Begins a send, and returns the outbox for its record. No handler runs yet, since it might change the item. */
    final Outbox outboxFor(int rank) {
        Outbox outbox = rank >= 0 && rank < byTarget.length ? byTarget[rank] : null;
        return outbox != null && isSender() ? outbox : firstOutboxFor(rank);
    }

    /** The rank in the header of a record that this member sends. */
    final int rankInHeader(Outbox outbox, int target) {
        return outbox.toRelay ? target : wire.myRank;
    }

    /** Ends a send whose record has been written up to that word. */
    final void endRecord(Outbox outbox, int end) {
        outbox.length = end;
        if (end == outbox.words.length || alerted) {
            afterSend(outbox);
        }
    }

    /** For any context. */
    final void alert() {
        alerted = true;
    }

    final boolean isAlerted() {
        return alerted;
    }

    final boolean isFinishing() {
        return finishing;
    }

    /** Whether its thread waits in it, and so handles what arrives. Another thread's answer may be a little old. */
    final boolean isAttended() {
        return (finishing || stalls.isInSend()) && !owner.inHandler;
    }

    final int round() {
        return round;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isSender() {
        return Thread.currentThread() == sender;
    }

    private Outbox firstOutboxFor(int rank) {
        checkSend(rank);
        Outbox outbox = outboxes.towards(rank);
        owner.unfinished = this;
        sender = owner.thread;
        return outbox;
    }

    private void afterSend(Outbox outbox) {
        try (var _ = time()) {
            clearAlert();
            boolean _ = outbox.makeRoom(1, round);
            boolean _ = outbox.ship(wire, inbox);
            if (!owner.inHandler) {
                serveUntilShipped(outbox, outbox.sealedWords());
            }
        } catch (RuntimeException e) {
            throw failed(e);
        }
    }

    /** It does not wait for the batches that handlers seal meanwhile, which might never end. */
    private void serveUntilShipped(Outbox outbox, long words) {
        pollTransports();
        boolean _ = serve();
        if (outbox.shippedWords() < words) {
            waits.awaitRoom(outbox, words);
        }
        progress.flush();
    }

    final boolean serve() {
        clearAlert();
        absence.onVisit();
        return dispatcher.serve(round);
    }

    private void clearAlert() {
        if (alerted) {
            alerted = false;
        }
        job.check();
    }

    private @Nullable Call time() {
        Call call = job.profiler().begin(Activity.MAILBOX);
        return call == null ? null : call.on(siblings.team.name());
    }

    final void pollTransports() {
        long _ = progress.idle(ProgressEngine.POLLING, this);
    }

    /** Items may be lost when a call stops half way, so the job fails. A peer's loss takes precedence as the cause. */
    final RuntimeException failed(RuntimeException thrown) {
        sender = null;
        if (!job.hasStopped(owner.thread)) {
            job.checkAfterSuspicion();
            job.fail("a call on " + this + " went wrong: " + thrown);
        }
        return thrown;
    }

    private void checkUsable() {
        checkThread();
        if (closed) {
            throw new IllegalStateException("this mailbox is closed");
        }
        job.check();
    }

    private void checkThread() {
        if (!Thread.currentThread().equals(owner.thread)) {
            throw new IllegalStateException("this mailbox belongs to the thread that made it, " + owner.thread
                    + "; give each thread a mailbox on a team of its own");
        }
    }
}
