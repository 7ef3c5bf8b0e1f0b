package org.jmca.spi.protocol;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * One operation that is under way, in any number of pieces. A piece ends with a transport's {@link Completion} or with
 * the peer's reply. The request goes back to its pool once its caller has closed it and every piece has ended.
 *
 * {@snippet :
 * try (Request request = pool.take(pe)) {
 *     request.expectValue();
 *     channel.send(pe, READ, request.id(), location, 0, 0);
 *     request.started();
 *     return request.await();
 * }
 * }
 *
 * The reply's handler gets the request from {@link RequestPool#find}, and calls one of the methods named {@code on...}.
 */
public class Request implements Completion, AutoCloseable {
    /** Ids are positive and fit in this many bits, so that they can share a word of a message. */
    public static final int ID_BITS = 48;

    private static final long NO_ID = 0;

    /** The caller's share of the count. It is large, since a piece may end before the caller has counted it. */
    private static final long HELD = 1L << 62;

    private final AtomicLong unfinished = new AtomicLong();

    @SuppressWarnings("NullAway.Init") // Set by join, before the pool hands the request out.
    private RequestPool<?> pool;

    private long id;
    private volatile long awaitedId;
    private int pe;
    private @Nullable Thread caller;
    private boolean callerWaits;
    private @Nullable Lane lane;
    private @Nullable MemorySegment destination;
    private @Nullable LocalBuffer elements;
    private int pieceSize;
    private long filled;
    private long value;
    private @Nullable String refusal;

    /** The index of the next request on the pool's free list. */
    int nextFree;

    /** For a pool's factory. */
    public Request() {}

    /** Names this use of the request on the wire. Each use has a new id, so a repeated reply answers no later one. */
    public final long id() {
        return id;
    }

    /** Prepares for one reply that holds a value. Call it before sending. */
    public final void expectValue() {
        awaitedId = id;
    }

    /** Prepares for replies that fill a destination in order, {@code pieceSize} bytes each. Call it before sending. */
    public final void expectData(MemorySegment destination, int pieceSize) {
        this.destination = destination;
        this.pieceSize = pieceSize;
        filled = 0;
        awaitedId = id;
    }

    /** Prepares for one reply that holds all of these elements, packed. Call it before sending. */
    public final void expectElements(LocalBuffer destination) {
        elements = destination;
        awaitedId = id;
    }

    /**
     * Makes the operation asynchronous, so that {@link #close} does not wait. Call it before sending.
     *
     * @param lane the lane on which the operation completes at {@code quiet}, which then also reports a refusal; or null
     *     if the protocol counts the pieces on its lanes itself, or reports the outcome in {@link #ended}
     */
    public final void detach(@Nullable Lane lane) {
        this.lane = lane;
        callerWaits = false;
    }

    /** Counts a piece that a transport has accepted. */
    public final void started() {
        unfinished.incrementAndGet();
        if (lane != null) {
            lane.issued();
        }
    }

    /**
     * Waits until all pieces have ended, and returns the value of the last.
     *
     * @throws RuntimeException a {@link org.jmca.spi.job.Job#error} if a piece was refused
     */
    public final long await() {
        awaitPieces();
        // Pieces of an abandoned request end without their data.
        pool.job.check();
        if (refusal != null) {
            throw pool.job.error(refusal);
        }
        return value;
    }

    /** Gives the request up. A blocking call that throws half-way waits here until its memory is no longer in use. */
    @Override
    public final void close() {
        try {
            if (callerWaits) {
                awaitPieces();
            }
        } finally {
            if (unfinished.addAndGet(-HELD) <= 0) {
                recycle();
            }
        }
    }

    @Override
    public final void complete(long result) {
        value = result;
        if (unfinished.decrementAndGet() == 0) {
            recycle();
        }
    }

    @Override
    public final boolean isAbandoned() {
        Thread thread = caller;
        return thread != null && pool.job.hasStopped(thread);
    }

    /** Takes the reply that {@link #expectValue} prepared for. */
    public final void onValue(long result) {
        if (destination == null && elements == null) {
            endReply(result);
        } else {
            onWrongLength();
        }
    }

    /** Takes the next of the replies that {@link #expectData} or {@link #expectElements} prepared for. */
    public final void onData(MemorySegment buffer, long offset, int length) {
        if (length != nextLength()) {
            onWrongLength();
            return;
        }
        try {
            if (!isAbandoned()) {
                store(buffer, offset, length);
            }
        } catch (IllegalStateException freed) {
            onRefused("the destination of " + this + " was freed before it was complete");
            return;
        }
        endReply(0);
    }

    /** Takes a refusal in the place of a reply. The text is the message of the exception that the caller gets. */
    public final void onRefused(String why) {
        if (refusal == null) {
            refusal = why;
            if (lane != null && caller != null) {
                lane.refused(why, caller);
            }
        }
        endReply(0);
    }

    /**
     * Tells a subclass, in any context, that the request is closed and all pieces have ended. It then returns to the
     * pool, so this is also where a subclass clears its own fields.
     *
     * @param refusal why the operation failed, or null
     */
    protected void ended(@Nullable String refusal) {}

    @Override
    public String toString() {
        return "the " + pool.operation + " with PE " + pe;
    }

    final void join(RequestPool<?> owner, int index) {
        pool = owner;
        id = index;
    }

    final void begin(int peer) {
        id += RequestPool.MAX_SIZE;
        if (id >>> ID_BITS != 0) {
            id = id % RequestPool.MAX_SIZE + RequestPool.MAX_SIZE;
        }
        pe = peer;
        caller = Thread.currentThread();
        callerWaits = true;
        unfinished.setRelease(HELD);
    }

    final boolean awaits(int source, long replyId) {
        return replyId != NO_ID && awaitedId == replyId && pe == source;
    }

    final int peer() {
        return pe;
    }

    /** The length of the data that is due, or -1 if none is. */
    private long nextLength() {
        if (elements != null) {
            return elements.byteSize();
        }
        return destination == null ? -1 : Math.min(pieceSize, destination.byteSize() - filled);
    }

    private void store(MemorySegment buffer, long offset, int length) {
        if (elements != null) {
            elements.write(0, elements.length(), buffer, offset);
        } else if (destination != null) {
            MemorySegment.copy(buffer, offset, destination, filled, length);
        }
    }

    private void awaitPieces() {
        // If this wait throws, the job has stopped, and close need not wait again.
        callerWaits = false;
        Progress progress = pool.progress;
        for (long wait = Progress.START; !piecesEnded(); ) {
            wait = progress.shouldPark(wait)
                    ? progress.watch(wait, this, this::piecesEnded, Progress.FOREVER)
                    : progress.idle(wait, this);
        }
    }

    private boolean piecesEnded() {
        return unfinished.get() <= HELD;
    }

    private void onWrongLength() {
        onRefused("PE " + pe + " answered with a reply of the wrong length, so the " + pool.operation + " failed");
    }

    private void endReply(long result) {
        filled += pieceSize;
        if (destination == null || filled >= destination.byteSize()) {
            awaitedId = NO_ID;
        }
        complete(result);
    }

    private void recycle() {
        String outcome = refusal;
        if (awaitedId != NO_ID) {
            awaitedId = NO_ID;
        }
        caller = null;
        lane = null;
        destination = null;
        elements = null;
        refusal = null;
        ended(outcome);
        pool.give(this);
    }
}
