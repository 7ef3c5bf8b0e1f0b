package org.jmca.core.message;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.message.MessageCall.Kind;
import org.jmca.core.profile.Call;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pml.MessageRequest.Outcome;
import org.jmca.spi.pml.Messages;
import org.jspecify.annotations.Nullable;

/**
 * One team's messages, addressed by PE. Any number of threads may use it. A {@code result} function reads an ended call,
 * and must not keep it.
 */
public final class Communicator {
    /** Enough for a few threads, or one in {@link #sendReceive}, to allocate nothing. */
    private static final int SPARE_CALLS = 4;

    final Messenger messenger;
    final Messenger.Space space;
    final String teamName;

    private final JobState job;
    private final long context;
    private final List<Integer> pes;
    private final MessageWait waits;
    private final AtomicReferenceArray<@Nullable MessageCall> spare = new AtomicReferenceArray<>(SPARE_CALLS);
    private volatile int @Nullable [] ranks;
    private volatile boolean closed;
    private volatile boolean sentToSelf;

    /** How many of the first members are this PE or known to be closing. */
    private volatile int closingMembers;

    /** The team's name is empty for messages that have neither team nor tag. */
    Communicator(Messenger messenger, Messenger.Space space, long context, List<Integer> pes, String teamName) {
        this.messenger = messenger;
        this.job = messenger.job;
        this.space = space;
        this.context = context;
        this.pes = pes;
        this.teamName = teamName;
        this.waits = new MessageWait(messenger, messenger.progress, space);
    }

    public void send(int pe, int tag, ElementType type, LocalBuffer source) {
        var _ = block(blocking(Kind.SEND, pe, tag, type, source), Progress.FOREVER, _ -> null);
    }

    public <R> R receive(int pe, int tag, ElementType type, LocalBuffer destination, Function<MessageCall, R> result) {
        return Objects.requireNonNull(
                block(blocking(Kind.RECEIVE, pe, tag, type, destination), Progress.FOREVER, result));
    }

    /** Receives into a new array. Returns null if the time runs out. */
    public <R> @Nullable R receiveNew(
            int pe, int tag, ElementType type, long timeoutNanos, Function<MessageCall, R> result) {
        return block(blocking(Kind.RECEIVE_NEW, pe, tag, type, LocalBuffer.EMPTY), timeoutNanos, result);
    }

    /** Returns null if the time runs out. */
    public <R> @Nullable R probe(int pe, int tag, long timeoutNanos, Function<MessageCall, R> result) {
        return block(blocking(Kind.PROBE, pe, tag, ElementType.BYTE, LocalBuffer.EMPTY), timeoutNanos, result);
    }

    /** Posts the receive first, so that PEs which send to each other never wait for each other. */
    public <R> R sendReceive(
            int to,
            LocalBuffer source,
            int from,
            LocalBuffer destination,
            int tag,
            ElementType type,
            Function<MessageCall, R> result) {
        MessageCall receive = blocking(Kind.RECEIVE, from, tag, type, destination);
        try (Call timed = receive.time(true)) {
            start(receive);
            try {
                send(to, tag, type, source);
            } catch (RuntimeException notSent) {
                receive.cancel(() -> notSent);
                waits.await(receive, Progress.FOREVER, false);
                throw notSent;
            }
            waits.await(receive, Progress.FOREVER, false);
            receive.countArrival(timed);
            return Objects.requireNonNull(resultOf(receive, result));
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        } finally {
            recycle(receive);
        }
    }

    @SuppressWarnings("NullAway") // A future of Void is completed with null.
    public CompletableFuture<Void> sendAsync(int pe, int tag, ElementType type, LocalBuffer source) {
        return async(Kind.SEND, pe, tag, type, source, _ -> null);
    }

    public <R> CompletableFuture<R> receiveAsync(
            int pe, int tag, ElementType type, LocalBuffer destination, Function<MessageCall, R> result) {
        return async(Kind.RECEIVE, pe, tag, type, destination, result);
    }

    /** Fails the posted receives. Sends go on. */
    public void close() {
        closed = true;
        messenger.forgetTeam(context);
        space.messages().close(context);
        messenger.progress.flush();
    }

    /** Throws if the team or the Shmem is closed, or the job has failed. */
    public void checkOpen() {
        job.check();
        checkNotClosed();
    }

    /** The rank of a member. */
    public int rankOf(int pe) {
        int[] known = ranks;
        if (known == null) {
            known = new int[job.nPes()];
            for (int rank = 0; rank < pes.size(); rank++) {
                known[pes.get(rank)] = rank;
            }
            ranks = known;
        }
        return known[pe];
    }

    /** For instance " with tag 3 on the world". */
    String describe(int tag) {
        return teamName.isEmpty() ? "" : (tag == Messages.ANY ? "" : " with tag " + tag) + " on " + teamName;
    }

    /** Members are asked one by one, so that a wait makes one new connection at most. */
    boolean haveAllOthersClosed() {
        int myPe = job.myPe();
        int known = closingMembers;
        while (known < pes.size() && (pes.get(known) == myPe || messenger.closingPeers.isClosing(pes.get(known)))) {
            closingMembers = ++known;
        }
        // Where a PE's threads send to each other, the next message may be theirs.
        return known == pes.size() && known > 1 && !sentToSelf;
    }

    private void checkNotClosed() {
        job.checkOpen();
        if (closed) {
            throw new IllegalStateException("this team is closed");
        }
    }

    private MessageCall blocking(Kind kind, int pe, int tag, ElementType type, LocalBuffer memory) {
        if (kind == Kind.SEND) {
            checkOpen();
        } else {
            checkNotClosed(); // What arrived before a failure can still be received.
        }
        MessageCall call = takeSpare();
        call.caller = Thread.currentThread();
        call.prepare(kind, pe, tag, type, memory);
        return call;
    }

    private <R extends @Nullable Object> @Nullable R block(
            MessageCall call, long timeoutNanos, Function<MessageCall, R> result) {
        try (Call timed = call.time(true)) {
            start(call);
            // An interrupt ends no collective, and so none of its messages, whose contexts are negative.
            waits.await(call, timeoutNanos, call.kind != Kind.SEND && context >= 0);
            call.countArrival(timed);
            return resultOf(call, result);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        } finally {
            recycle(call);
        }
    }

    private <R extends @Nullable Object> CompletableFuture<R> async(
            Kind kind, int pe, int tag, ElementType type, LocalBuffer memory, Function<MessageCall, R> result) {
        checkOpen();
        MessageCall call = new MessageCall(this);
        MessageFuture<R> future = new MessageFuture<>(messenger, call, result);
        call.prepare(kind, pe, tag, type, memory);
        try (var _ = call.timeAsyncStart()) {
            start(call);
        } catch (RuntimeException notStarted) {
            call.release();
            throw notStarted;
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
        return job.guarded(future::started);
    }

    private void start(MessageCall call) {
        if (call.kind == Kind.SEND && call.pe == job.myPe() && !sentToSelf) {
            sentToSelf = true;
        }
        try {
            call.start(context);
        } catch (RuntimeException unreachable) {
            job.checkAfterSuspicion();
            throw unreachable;
        }
        if (closed) {
            // The team's close may have missed this receive.
            space.messages().close(context);
        }
        messenger.progress.flush();
    }

    /** A call that is cancelled for no other reason has timed out, and has the result null. */
    private static <R extends @Nullable Object> @Nullable R resultOf(
            MessageCall call, Function<MessageCall, R> result) {
        if (call.request.outcome() == Outcome.DONE) {
            return result.apply(call);
        }
        RuntimeException failure = call.failure();
        if (failure != null) {
            throw failure;
        }
        return null;
    }

    private MessageCall takeSpare() {
        for (int slot = 0; slot < SPARE_CALLS; slot++) {
            MessageCall call = spare.get(slot);
            if (call != null && spare.compareAndSet(slot, call, null)) {
                return call;
            }
        }
        return new MessageCall(this);
    }

    /** A call that the job's end has cut short stays with the pml. Two threads may pick one slot, which drops a call. */
    private void recycle(MessageCall call) {
        call.release();
        if (call.isPending()) {
            return;
        }
        call.clear();
        for (int slot = 0; slot < SPARE_CALLS; slot++) {
            if (spare.get(slot) == null) {
                spare.setRelease(slot, call);
                return;
            }
        }
    }
}
