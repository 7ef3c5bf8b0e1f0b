package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * One put or get that is under way, in any number of pieces. It goes back to its pool when its caller has released it
 * and every piece has ended, in either order.
 */
final class Request implements Completion {
    private static final long NO_ID = 0;
    // The caller's share of the count. It dwarfs the pieces, since one may end before the caller has counted it.
    private static final long HELD = 1L << 62;

    private final RequestPool pool;
    private final int index;
    private final MemorySegment scratch = Elements.allocate(Long.BYTES);
    private final AtomicLong unfinished = new AtomicLong();

    private long id;
    private int pe;
    private volatile long awaitedId;
    private @Nullable MemorySegment destination;
    private int piece;
    private long filled;
    private long value;
    private boolean patient;
    private @Nullable Lane reportTo;
    private @Nullable String refusal;

    /** The next free request's index, for the pool. */
    int next;

    Request(RequestPool pool, int index) {
        this.pool = pool;
        this.index = index;
        this.id = index;
    }

    void begin(int target) {
        // Each use has a new id, so that a repeated reply cannot answer a later request.
        id += 1L << 32;
        pe = target;
        patient = false;
        unfinished.setRelease(HELD);
    }

    int index() {
        return index;
    }

    long id() {
        return id;
    }

    /** Eight bytes for a single element on its way to or from a rail. */
    MemorySegment scratch() {
        return scratch;
    }

    /** Prepares for the reply that holds a single value. */
    void expectValue() {
        awaitedId = id;
    }

    /**
     * Prepares for replies that fill a destination in pieces.
     *
     * @param reportTo where a refusal goes if the caller does not wait
     */
    void expectData(MemorySegment destination, int piece, @Nullable Lane reportTo) {
        this.destination = destination;
        this.piece = piece;
        this.reportTo = reportTo;
        filled = 0;
        awaitedId = id;
    }

    boolean awaits(int source, long replyId) {
        return replyId != NO_ID && awaitedId == replyId && pe == source;
    }

    /** Notes that the caller does not wait for the put's source. */
    void bePatient() {
        patient = true;
    }

    @Override
    public boolean isPatient() {
        return patient;
    }

    /** Counts a piece that a transport has accepted. */
    void started() {
        unfinished.incrementAndGet();
    }

    @Override
    public void complete(long unused) {
        if (unfinished.decrementAndGet() == 0) {
            recycle();
        }
    }

    void onValue(long result) {
        if (destination != null) {
            onRefused(malformed());
            return;
        }
        value = result;
        endPiece();
    }

    void onData(MemorySegment buffer, long offset, int length) {
        MemorySegment to = destination;
        if (to == null || length != Math.min(piece, to.byteSize() - filled)) {
            onRefused(malformed());
            return;
        }
        try {
            MemorySegment.copy(buffer, offset, to, filled, length);
        } catch (IllegalStateException closed) {
            onRefused("the destination of a get from PE " + pe + " was freed before the get was complete");
            return;
        }
        endPiece();
    }

    void onRefused(String why) {
        if (reportTo != null && refusal == null) {
            reportTo.refused(why);
        }
        refusal = why;
        endPiece();
    }

    private void endPiece() {
        filled += piece;
        if (destination == null || filled >= destination.byteSize()) {
            awaitedId = NO_ID;
        }
        complete(0);
    }

    private String malformed() {
        return "PE " + pe + " answered a get with a reply of the wrong length";
    }

    /** For the caller: waits until all pieces have ended. */
    void await() {
        Progress progress = pool.progress();
        for (long wait = Progress.START; !hasEnded(); ) {
            wait = progress.shouldPark(wait)
                    ? progress.watch(wait, this, this::hasEnded, Progress.FOREVER)
                    : progress.idle(wait, this);
        }
        if (refusal != null) {
            throw pool.job().error(refusal);
        }
    }

    private boolean hasEnded() {
        return unfinished.get() <= HELD;
    }

    long value() {
        return value;
    }

    /** For the caller: gives the request up. */
    void release() {
        if (unfinished.addAndGet(-HELD) <= 0) {
            recycle();
        }
    }

    private void recycle() {
        if (awaitedId != NO_ID) {
            awaitedId = NO_ID;
        }
        destination = null;
        reportTo = null;
        refusal = null;
        pool.give(this);
    }

    @Override
    public String toString() {
        return "a " + pool.kind() + " with PE " + pe;
    }
}
