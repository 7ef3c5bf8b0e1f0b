package org.jmca.pml.tagged;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.pml.MessageBuffer;
import org.jmca.spi.pml.MessageRequest;
import org.jmca.spi.pml.Messages;
import org.jspecify.annotations.Nullable;

/** The state of one operation. Its {@link Outbox}'s monitor guards a send's, and the {@link Inbox}'s a receive's. */
final class TaggedRequest extends MessageRequest implements Completion {
    static final int NO_ID = -1;

    final MatchTable.Link<TaggedRequest> link = new MatchTable.Link<>(this);
    long context;
    int pe;
    int ownTag;
    long postNumber;

    /** The id of a send that is announced and has had no answer. */
    volatile int sendId = NO_ID;

    boolean headerSent;
    boolean withdrawing;
    long sentBytes;

    private final TaggedSpace space;

    /** A send's pieces that a transport has borrowed, and one more while pieces are left to send. */
    private final AtomicLong unreturned = new AtomicLong();

    private boolean sending;
    private @Nullable MessageBuffer buffer;
    private ElementType wantedType = ElementType.BYTE;

    /** Null in a probe. */
    private @Nullable LongFunction<@Nullable MessageBuffer> destination;

    TaggedRequest(TaggedSpace space) {
        this.space = space;
    }

    @Override
    public void send(long context, int pe, int tag, MessageBuffer source) {
        begin(context, pe, tag, true);
        buffer = source;
        headerSent = false;
        withdrawing = false;
        sentBytes = 0;
        unreturned.setPlain(1);
        space.outbox(pe).send(this);
    }

    @Override
    public void receive(
            long context, int pe, int tag, ElementType type, LongFunction<@Nullable MessageBuffer> destination) {
        begin(context, pe, tag, false);
        this.wantedType = type;
        this.destination = destination;
        space.inbox.post(this);
    }

    @Override
    public void probe(long context, int pe, int tag) {
        begin(context, pe, tag, false);
        destination = null;
        space.inbox.post(this);
    }

    @Override
    public void cancel() {
        if (sending) {
            space.outbox(pe).withdraw(this);
        } else {
            space.inbox.cancel(this);
        }
    }

    @Override
    public int sendId() {
        return sendId;
    }

    /** A transport has returned a piece. It takes no lock, since the transport may hold its own. */
    @Override
    public void complete(long unused) {
        if (unreturned.decrementAndGet() == 0) {
            finish(Outcome.DONE);
        }
    }

    @Override
    public boolean isAbandoned() {
        return buffer().isAbandoned();
    }

    void countLoans(int change) {
        unreturned.addAndGet(change);
    }

    boolean hasWildcard() {
        return pe == Messages.ANY || ownTag == Messages.ANY;
    }

    MessageBuffer buffer() {
        return Objects.requireNonNull(buffer);
    }

    /** Returns whether this receive takes a matching message. If not, as with a probe, the request has ended. */
    boolean takes(int source, long label, long size) {
        ElementType type = Wire.type(label);
        matched(source, Wire.tag(label), type, size);
        if (destination == null) {
            finish(Outcome.DONE);
            return false;
        }
        buffer = type == wantedType ? destination.apply(size) : null;
        if (buffer == null) {
            finish(Outcome.UNFIT);
            return false;
        }
        return true;
    }

    /** In progress context: writes a piece of the message, unless the caller has left. */
    void fill(long position, MemorySegment from, long offset, long length) {
        if (!isAbandoned()) {
            buffer().write(position, from, offset, length);
        }
    }

    /** Ends a receive after its last {@link #fill}. One that may lack a piece stays pending, so that its caller throws. */
    void finishFilled() {
        if (!isAbandoned()) {
            finish(Outcome.DONE);
        }
    }

    void finish(Outcome how) {
        end(how);
    }

    private void begin(long context, int pe, int tag, boolean sending) {
        this.context = context;
        this.pe = pe;
        this.ownTag = tag;
        this.sending = sending;
        begin();
    }
}
