package org.jmca.pml.tagged;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.job.Heap;
import org.jmca.spi.pml.MessageBuffer;
import org.jmca.spi.pml.MessageRequest.Outcome;
import org.jmca.spi.pml.Messages;
import org.jmca.spi.protocol.CreditWindow;
import org.jspecify.annotations.Nullable;

/** The sends to one PE. A caller sends what the transport takes at once, and progress context sends the rest. */
final class Outbox {
    /** How much one turn sends, so that a long message does not keep the PE from polling. */
    private static final long TURN_BYTES = 256 << 10;

    private static final int LONGEST_PACKED_PIECE = 64 << 10;

    private final TaggedSpace space;
    private final Services services;
    private final Channel channel;
    private final Messages.Limit limit;
    private final int pe;
    private final Endpoint endpoint;
    private final CreditWindow credit;

    /** Sends whose header has not left, in order. The first may instead be in the middle of its eager data. */
    private final ArrayDeque<TaggedRequest> queued = new ArrayDeque<>();

    /** Sends whose rendezvous data is wanted, in the order granted. */
    private final ArrayDeque<TaggedRequest> granted = new ArrayDeque<>();

    /** The announced sends, by id. */
    private final List<@Nullable TaggedRequest> announced = new ArrayList<>();

    private final ArrayDeque<Integer> freeIds = new ArrayDeque<>();
    private @Nullable MemorySegment packed;
    private boolean scheduled;

    Outbox(TaggedSpace space, int pe) {
        this.space = space;
        this.services = space.services;
        this.channel = space.channel;
        this.limit = space.limit;
        this.pe = pe;
        this.endpoint = services.network().endpoint(pe);
        this.credit = new CreditWindow(limit.bytes());
    }

    synchronized void send(TaggedRequest send) {
        try {
            if (queued.isEmpty() && advance(send)) {
                return;
            }
        } catch (IllegalStateException sourceClosed) {
            abandon(send, Wire.MORE);
            throw sourceClosed;
        }
        queued.add(send);
        schedule();
    }

    /** In progress context: sends some of what waits, and returns the amount of work done. */
    synchronized int pump() {
        int work = pump(queued, Wire.MORE) + pump(granted, Wire.DATA);
        scheduled = false;
        if (!queued.isEmpty() || !granted.isEmpty()) {
            scheduled = true;
            space.pumpLater(this);
        }
        return work;
    }

    synchronized boolean isAnnounced() {
        TaggedRequest last = queued.peekLast();
        return last == null || last.headerSent;
    }

    synchronized void withdraw(TaggedRequest send) {
        if (send.sendId != TaggedRequest.NO_ID && !send.withdrawing) {
            send.withdrawing = true;
            channel.post(pe, Wire.WITHDRAW, send.sendId, 0, 0, 0);
        }
    }

    /** Takes a GRANT, TAKEN or WITHDRAWN. */
    synchronized void onAnswer(int kind, long id, long cost) {
        TaggedRequest send = id >= 0 && id < announced.size() ? announced.set((int) id, null) : null;
        if (send == null) {
            throw new IllegalArgumentException("it answers no send");
        }
        freeIds.push(send.sendId);
        send.sendId = TaggedRequest.NO_ID;
        credit.charge(cost);
        if (kind == Wire.GRANT) {
            granted.add(send);
            schedule();
        } else {
            send.finish(kind == Wire.TAKEN ? Outcome.DONE : Outcome.CANCELLED);
        }
    }

    void onCredit(long total) {
        if (!credit.renew(total)) {
            throw new IllegalArgumentException("it returns credit that it never had");
        }
    }

    private void schedule() {
        if (!scheduled) {
            scheduled = true;
            space.pumpLater(this);
            services.progress().runSoon();
        }
    }

    private int pump(ArrayDeque<TaggedRequest> sends, int pieceKind) {
        int work = 0;
        for (TaggedRequest send; (send = sends.peek()) != null; work++) {
            long before = send.sentBytes;
            if (send.isAbandoned()) {
                abandon(send, pieceKind);
            } else if (!(send.headerSent ? stream(send, pieceKind) : advance(send))) {
                return work + (send.sentBytes > before ? 1 : 0);
            }
            sends.remove();
        }
        return work;
    }

    /** The receiver must not wait for the rest of a message whose sender has left. */
    private void abandon(TaggedRequest send, int pieceKind) {
        if (send.headerSent) {
            channel.post(pe, pieceKind, Wire.CUT_SHORT, 0, 0, 0);
        }
    }

    /** Sends a header, and data that may follow it. Returns whether the way is free for the next send. */
    private boolean advance(TaggedRequest send) {
        long size = send.buffer().byteSize();
        long location = directLocation(send.buffer());
        long cost = Wire.cost(size);
        boolean eager = location == Heap.NOWHERE && (cost <= limit.bytes() || limit.admitsOneLarger());
        if (!eager || !credit.tryTake(cost)) {
            return announce(send, location);
        }
        boolean whole = size <= Math.min(Wire.LONGEST_WHOLE, endpoint.maxPayload());
        if (!sendEagerHeader(send, whole)) {
            credit.cancel(cost);
            return false;
        }
        if (whole) {
            send.finish(Outcome.DONE);
            return true;
        }
        send.headerSent = true;
        return stream(send, Wire.MORE);
    }

    private boolean sendEagerHeader(TaggedRequest send, boolean whole) {
        MessageBuffer source = send.buffer();
        long size = source.byteSize();
        long label = Wire.label(send.ownTag, source.type(), 0);
        if (!whole) {
            return channel.trySend(pe, Wire.BEGIN, send.context, label, size, 0, MemorySegment.NULL, 0, 0);
        }
        MemorySegment contiguous = source.contiguous();
        MemorySegment payload = contiguous != null ? contiguous : pack(source, 0, (int) size);
        return channel.trySend(pe, Wire.WHOLE, send.context, label, size, 0, payload, 0, (int) size);
    }

    /** Where the receiver can read the source in place, if that is worth a round trip. */
    private long directLocation(MessageBuffer source) {
        MemorySegment memory = source.byteSize() < services.directSize() ? null : source.contiguous();
        boolean direct =
                memory != null && (endpoint.isMapped() || !endpoint.rails().isEmpty());
        return direct && memory != null ? services.heap().locate(memory) : Heap.NOWHERE;
    }

    private boolean announce(TaggedRequest send, long location) {
        if (freeIds.isEmpty()) {
            freeIds.push(announced.size());
            announced.add(null);
        }
        MessageBuffer source = send.buffer();
        long label = Wire.label(send.ownTag, source.type(), freeIds.element());
        if (!channel.trySend(
                pe, Wire.ANNOUNCE, send.context, label, source.byteSize(), location, MemorySegment.NULL, 0, 0)) {
            return false;
        }
        send.headerSent = true;
        send.sendId = freeIds.pop();
        announced.set(send.sendId, send);
        return true;
    }

    /** Sends pieces for one turn, and returns whether they were the last. A granted message has at least one. */
    private boolean stream(TaggedRequest send, int kind) {
        long size = send.buffer().byteSize();
        long endOfTurn = send.sentBytes + TURN_BYTES;
        do {
            if (send.sentBytes >= endOfTurn || !sendPiece(send, kind, size - send.sentBytes)) {
                return false;
            }
        } while (send.sentBytes < size);
        send.complete(0);
        return true;
    }

    private boolean sendPiece(TaggedRequest send, int kind, long left) {
        MemorySegment memory = send.buffer().contiguous();
        int length = (int) Math.min(left, endpoint.maxPayload());
        boolean sent;
        if (memory == null) {
            length = Math.min(length, LONGEST_PACKED_PIECE);
            sent = channel.trySend(pe, kind, 0, 0, 0, 0, pack(send.buffer(), send.sentBytes, length), 0, length);
        } else if (endpoint.borrows(memory, length)) {
            send.countLoans(1);
            sent = channel.tryLend(pe, kind, 0, 0, 0, 0, memory, send.sentBytes, length, send);
            send.countLoans(sent ? 0 : -1);
        } else {
            sent = channel.trySend(pe, kind, 0, 0, 0, 0, memory, send.sentBytes, length);
        }
        send.sentBytes += sent ? length : 0;
        return sent;
    }

    private MemorySegment pack(MessageBuffer source, long position, int length) {
        if (packed == null || packed.byteSize() < length) {
            packed = MemorySegment.ofArray(new long[Math.ceilDiv(length, Long.BYTES)]);
        }
        source.read(position, packed, 0, length);
        return packed;
    }
}
