package org.jmca.spi.pml;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import org.jmca.spi.bcol.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * One send, receive or probe. A component's subclass carries the operation out and then calls {@link #end}, after which
 * it must not touch the request or its buffer: the caller may start the next operation at once.
 */
public abstract class MessageRequest {
    /** Where an operation stands. */
    public enum Outcome {
        /** It is under way. */
        PENDING,
        /** A send has finished with its source, a receive has its data, or a probe has found a message. */
        DONE,
        /** The matching message is too long, or of another type. It stays for the next receive. */
        UNFIT,
        /** {@link #cancel} came in time, so the operation had no effect. */
        CANCELLED,
        /** The receive's context was closed. */
        CLOSED,
        /** The sender stopped in the middle of the message. */
        CUT_SHORT
    }

    private static final AtomicReferenceFieldUpdater<MessageRequest, Outcome> OUTCOME =
            AtomicReferenceFieldUpdater.newUpdater(MessageRequest.class, Outcome.class, "outcome");

    private volatile Outcome outcome = Outcome.DONE;
    private volatile @Nullable Thread waiter;
    private @Nullable Thread starter;
    private @Nullable Runnable listener;
    private int source;
    private int tag;
    private ElementType type = ElementType.BYTE;
    private long byteSize;

    /** For components. */
    protected MessageRequest() {}

    /** Starts a send to any PE, this one too. Tags are 0 or more. Not for progress context. */
    public abstract void send(long context, int pe, int tag, MessageBuffer source);

    /**
     * Posts a receive. The PE and the tag may be {@link Messages#ANY}. Not for progress context.
     *
     * @param destination given the size in bytes of a matching message of that type, returns its place, or null if it
     *     does not fit. It is called at most once, in any context and perhaps under a lock.
     */
    public abstract void receive(
            long context, int pe, int tag, ElementType type, LongFunction<@Nullable MessageBuffer> destination);

    /** Posts a receive that only describes its message, and leaves it. Not for progress context. */
    public abstract void probe(long context, int pe, int tag);

    /**
     * From any context: ends an unmatched receive or probe as {@code CANCELLED} before it returns. A send that is held
     * back ends so later, unless a receive comes first. Other operations go on.
     */
    public abstract void cancel();

    /** From any context: the number by which its target knows a send that it may be holding back, else a negative one. */
    public abstract int sendId();

    /** Where the latest operation stands. What it wrote is visible once this is not {@code PENDING}. */
    public final Outcome outcome() {
        return outcome;
    }

    /** Has {@link #end} unpark the thread that started the operation, or nobody. That thread must look at the outcome again before it parks. */
    public final void wakeAtEnd(@Nullable Thread thread) {
        waiter = thread;
    }

    /** Names, before an operation starts, what {@link #end} runs. It must be quick, and take no lock. */
    public final void runAtEnd(Runnable listener) {
        this.listener = listener;
    }

    /** The PE that sent the matching message. */
    public final int source() {
        return source;
    }

    /** The tag of the matching message. */
    public final int tag() {
        return tag;
    }

    /** The element type of the matching message. */
    public final ElementType type() {
        return type;
    }

    /** The size of the matching message. */
    public final long byteSize() {
        return byteSize;
    }

    /** Call it first in each operation. */
    protected final void begin() {
        starter = Thread.currentThread();
        OUTCOME.lazySet(this, Outcome.PENDING);
    }

    /** Describes the matching message, whether it fits or not. */
    protected final void matched(int source, int tag, ElementType type, long byteSize) {
        this.source = source;
        this.tag = tag;
        this.type = type;
        this.byteSize = byteSize;
    }

    /** Ends the operation, once, from any context. */
    protected final void end(Outcome how) {
        Runnable atEnd = listener;
        if (atEnd == null && Thread.currentThread().equals(starter)) {
            // The only thread that can be waiting is this one, so no fence is needed against its parking.
            OUTCOME.lazySet(this, how);
            return;
        }
        outcome = how;
        LockSupport.unpark(waiter);
        if (atEnd != null) {
            atEnd.run();
        }
    }
}
