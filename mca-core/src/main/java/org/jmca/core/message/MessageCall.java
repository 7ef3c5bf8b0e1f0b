package org.jmca.core.message;

import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jmca.core.heap.UseCount;
import org.jmca.core.profile.Activity;
import org.jmca.core.profile.Call;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.pml.MessageBuffer;
import org.jmca.spi.pml.MessageRequest;
import org.jmca.spi.pml.MessageRequest.Outcome;
import org.jmca.spi.pml.Messages;
import org.jspecify.annotations.Nullable;

/** One call's arguments and memory, around its pml request. Blocking calls use one again and again. */
public final class MessageCall implements MessageBuffer, LongFunction<@Nullable MessageBuffer> {
    /** The longest array that every JVM makes. */
    private static final long LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    enum Kind {
        SEND,
        RECEIVE,
        /** A receive that allocates its destination. */
        RECEIVE_NEW,
        PROBE
    }

    private static final int KINDS = Kind.values().length;

    final MessageRequest request;
    Kind kind = Kind.SEND;
    int pe;

    /** The thread that blocks in the call, or null if it is async. */
    @Nullable
    Thread caller;

    /** Why the call was cancelled. The exception is made later, so that it has the caller's own stack. */
    volatile @Nullable Supplier<RuntimeException> reason;

    private final Communicator communicator;
    private final Messenger messenger;
    private int ownTag;
    private ElementType type = ElementType.BYTE;
    private LocalBuffer buffer = LocalBuffer.EMPTY;
    private UseCount array = UseCount.NONE;
    private UseCount.Use use = array.acquire();

    MessageCall(Communicator communicator) {
        this.communicator = communicator;
        this.messenger = communicator.messenger;
        this.request = communicator.space.messages().newRequest();
    }

    /** The PE that sent the matching message. */
    public int source() {
        return request.source();
    }

    /** The tag of the matching message. */
    public int tag() {
        return request.tag();
    }

    /** The number of elements in the matching message. */
    public long count() {
        return request.byteSize() / request.type().width();
    }

    /** The array that a receive has allocated. */
    public Object array() {
        return buffer.memory().heapBase().orElseThrow();
    }

    @Override
    public ElementType type() {
        return type;
    }

    @Override
    public long byteSize() {
        return buffer.byteSize();
    }

    @Override
    public @Nullable MemorySegment contiguous() {
        return buffer.hasGaps() ? null : buffer.memory();
    }

    @Override
    public void read(long position, MemorySegment to, long offset, long length) {
        if (buffer.hasGaps()) {
            buffer.read(position / type.width(), length / type.width(), to, offset);
        } else {
            MemorySegment.copy(buffer.memory(), position, to, offset, length);
        }
    }

    @Override
    public void write(long position, MemorySegment from, long offset, long length) {
        if (buffer.hasGaps()) {
            buffer.write(position / type.width(), length / type.width(), from, offset);
        } else {
            MemorySegment.copy(from, offset, buffer.memory(), position, length);
        }
    }

    @Override
    public boolean isAbandoned() {
        Thread thread = caller;
        return thread == null ? messenger.completer.isOver() : messenger.job.hasStopped(thread);
    }

    /** The place of a matching message of that size. */
    @Override
    public @Nullable MessageBuffer apply(long size) {
        if (kind == Kind.RECEIVE_NEW && size / type.width() <= LONGEST_ARRAY) {
            try {
                buffer = LocalBuffer.of(type.newArray((int) (size / type.width())), type.width());
            } catch (OutOfMemoryError noRoom) {
                return null; // The message stays, and the caller is told on its own thread.
            }
        }
        return size <= buffer.byteSize() ? this : null;
    }

    /** What the call waits for, as a report of a hang shows it. */
    @Override
    public String toString() {
        if (kind == Kind.SEND) {
            return "PE " + pe + " to receive " + elements(byteSize(), type) + communicator.describe(ownTag);
        }
        return "a message from " + (pe == Messages.ANY ? "any PE" : "PE " + pe) + communicator.describe(ownTag);
    }

    /** Takes the arguments, and keeps symmetric memory from being freed until {@link #release}. */
    void prepare(Kind kind, int pe, int tag, ElementType type, LocalBuffer buffer) {
        this.array = messenger.heap.usesOf(buffer.memory());
        this.use = array.acquire();
        this.kind = kind;
        this.pe = pe;
        this.ownTag = tag;
        this.type = type;
        this.buffer = buffer;
    }

    void start(long context) {
        switch (kind) {
            case SEND -> request.send(context, pe, ownTag, this);
            case RECEIVE, RECEIVE_NEW -> request.receive(context, pe, ownTag, type, this);
            case PROBE -> request.probe(context, pe, ownTag);
        }
    }

    /** Begins to time the call, or with {@code starting} false a wait for it. */
    @Nullable
    Call time(boolean starting) {
        Call timed = messenger.job.profiler().begin(Activity.MESSAGE);
        if (timed == null) {
            return null;
        }
        timed.on(communicator.teamName).variant(ownTag * KINDS + kind.ordinal());
        return starting && kind == Kind.SEND ? timed.sends(pe, byteSize()) : timed.with(pe);
    }

    @Nullable
    Call timeAsyncStart() {
        Call timed = time(true);
        return timed == null ? null : timed.starts();
    }

    /** Describes this call to a wait for a future that depends on it. */
    void describe(Call wait) {
        wait.on(communicator.teamName).with(hasArrived() ? source() : pe);
    }

    /** Tells the profiler who has sent what. */
    void countArrival(@Nullable Call timed) {
        if (timed != null && hasArrived()) {
            timed.with(source()).moves(bytesReceived());
        }
    }

    long bytesReceived() {
        return hasArrived() && kind != Kind.PROBE ? request.byteSize() : 0;
    }

    private boolean hasArrived() {
        return kind != Kind.SEND && request.outcome() == Outcome.DONE;
    }

    boolean isPending() {
        return request.outcome() == Outcome.PENDING;
    }

    /** Tries to end the call with that exception. */
    void cancel(Supplier<RuntimeException> why) {
        if (reason == null) {
            reason = why;
        }
        request.cancel();
    }

    /** Cancels a call that can no longer end, since its peer has closed or its memory is being freed. */
    void cancelIfHopeless() {
        if (array.isRetired()) {
            cancel(() ->
                    new IllegalStateException("the symmetric array of a message was freed before the message ended"));
        } else if (pe != Messages.ANY && messenger.closingPeers.isClosing(pe)) {
            cancel(() -> deserted("PE " + pe + " has"));
        } else if (pe == Messages.ANY && messenger.opener.equals(caller) && communicator.haveAllOthersClosed()) {
            cancel(() -> deserted("all other PEs have"));
        }
    }

    /** Why the call failed, or null if it did not, or only timed out. */
    @Nullable
    RuntimeException failure() {
        Supplier<RuntimeException> why = reason;
        return switch (request.outcome()) {
            case DONE, PENDING -> null;
            case CANCELLED -> why == null ? null : why.get();
            case UNFIT -> messenger.job.error(whyUnfit() + "; the message stays for the next receive");
            case CLOSED -> new IllegalStateException("this team was closed during a wait for " + this);
            case CUT_SHORT ->
                messenger.job.error("PE " + source() + " called close() in the middle of sending " + this);
        };
    }

    void release() {
        use.close();
        array = UseCount.NONE;
        use = array.acquire();
    }

    /** Forgets an ended call, so that it keeps no array alive. */
    void clear() {
        buffer = LocalBuffer.EMPTY;
        if (reason != null) {
            reason = null;
        }
    }

    private RuntimeException deserted(String who) {
        String waiter = "PE " + messenger.job.myPe() + " waits ";
        return messenger.job.error(
                kind == Kind.SEND
                        ? waiter + "in send for PE " + pe + " to receive, but " + who
                                + " called close(). The message was not sent; every send needs a receive"
                        : waiter + "for " + this + ", but " + who
                                + " called close() and no such message is left; every receive needs a send that matches it");
    }

    private String whyUnfit() {
        String message = "the message from PE " + source() + communicator.describe(tag()) + " has "
                + elements(request.byteSize(), request.type());
        if (kind == Kind.RECEIVE) {
            return message + ", but the destination holds " + elements(byteSize(), type) + ". Pass one that fits";
        }
        if (request.type() != type) {
            return message + ", but the receive asks for " + nameOf(type) + ". Ask for that type";
        }
        return message + ", which "
                + (count() > LONGEST_ARRAY ? "no Java array holds" : "the Java heap has no room for")
                + ". Receive it into a span";
    }

    private static String elements(long size, ElementType type) {
        return size / type.width() + " " + nameOf(type);
    }

    private static String nameOf(ElementType type) {
        return type.name().toLowerCase(Locale.ROOT) + "s";
    }
}
