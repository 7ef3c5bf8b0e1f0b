package org.jmca.btl.verbs;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import org.jmca.spi.sbgp.PortPair;
import org.jspecify.annotations.Nullable;

/**
 * The reliable connection to one peer over one pair of ports: its state, its messages and their credits. Its monitor
 * guards every post, so that {@link #close} can promise that none follows.
 */
final class Link {
    private static final int RAIL_BITS = 8;

    /** The most links to one peer. */
    static final int MAX_RAILS = 1 << RAIL_BITS;

    final int pe;
    final int rail;
    final PortPair pair;
    final Datagrams local;

    private final Consumer<Link> connect;
    private final Credits credits;
    private final RemoteKeys keys = new RemoteKeys();
    private final Queue<KeyRequest> keyRequests = new ArrayDeque<>();
    private State state = State.UNUSED;
    private boolean peerClosed;
    private volatile @Nullable Attachment attachment;

    private enum State {
        UNUSED,
        CONNECTING,
        OPEN,
        CLOSED
    }

    /** What there is once the local queue pair has been joined to the peer's. */
    record Attachment(SendQueue queue, int queuePair, Hello peer) {}

    private record KeyRequest(int segment, long ticket) {}

    /** @param connect told once, under this link's lock, that it is wanted */
    Link(int pe, int rail, PortPair pair, Datagrams local, int credits, Consumer<Link> connect) {
        this.pe = pe;
        this.rail = rail;
        this.pair = pair;
        this.local = local;
        this.credits = new Credits(credits);
        this.connect = connect;
    }

    /** The number by which a PE knows its link to {@code pe}. */
    static int id(int pe, int rail) {
        return (pe << RAIL_BITS) | rail;
    }

    static int peOf(int id) {
        return id >>> RAIL_BITS;
    }

    static int railOf(int id) {
        return id & (MAX_RAILS - 1);
    }

    /** Returns the queue if it may be posted to, which holds while the caller has the lock. The first call connects. */
    synchronized @Nullable SendQueue use() {
        if (state == State.UNUSED) {
            state = State.CONNECTING;
            connect.accept(this);
        }
        return state == State.OPEN ? attached().queue() : null;
    }

    void attach(Attachment joined) {
        attachment = joined;
    }

    @Nullable
    Attachment attachment() {
        return attachment;
    }

    Attachment attached() {
        return Objects.requireNonNull(attachment);
    }

    /** The peer's queue pair is known to be ready for ours. */
    synchronized void open() {
        if (state == State.CONNECTING) {
            state = State.OPEN;
        }
    }

    synchronized boolean isConnecting() {
        return state == State.CONNECTING;
    }

    /** Refuses all from now on. Returns whether it was not closed before. */
    synchronized boolean close() {
        boolean first = state != State.CLOSED;
        state = State.CLOSED;
        return first;
    }

    synchronized void peerClosed() {
        peerClosed = true;
    }

    synchronized boolean trySend(
            int tag, long a, long b, long c, long d, MemorySegment payload, long from, int length) {
        return credits.canSend() && send(Header.MESSAGE, tag, a, b, c, d, payload, from, length);
    }

    private boolean control(int type, int tag, long a, long b, long c, long d) {
        return send(type, tag, a, b, c, d, MemorySegment.NULL, 0, 0);
    }

    private boolean send(
            int type, int tag, long a, long b, long c, long d, MemorySegment payload, long from, int length) {
        SendQueue queue = use();
        if (queue == null || !queue.send(type, credits.owed(), tag, a, b, c, d, payload, from, length)) {
            return false;
        }
        credits.sent(type);
        return true;
    }

    /** Returns what is known of a segment of the peer's, or else asks for it. */
    synchronized RemoteKeys.@Nullable Key key(int segment) {
        RemoteKeys.Key key = keys.get(segment);
        if (key == null && !keys.isAsked(segment)) {
            long ticket = keys.nextTicket();
            if (control(Header.KEY_REQUEST, segment, ticket, 0, 0, 0)) {
                keys.asked(segment, ticket);
            }
        }
        return key;
    }

    synchronized void forget(int segment) {
        keys.forget(segment);
    }

    /** Acts on a valid header. Returns false if it breaks the rules on credits. */
    synchronized boolean received(MemorySegment buffer, long at) {
        // The peer sends only once both ends are joined, so this stands in for a last datagram that is lost or late.
        open();
        int type = Header.type(buffer, at);
        if (type == Header.KEY_REQUEST) {
            keyRequests.add(new KeyRequest(Header.tag(buffer, at), Header.word(buffer, at, 0)));
        } else if (type == Header.KEY_REPLY) {
            var key = new RemoteKeys.Key(
                    Header.word(buffer, at, 1), Header.word(buffer, at, 2), (int) Header.word(buffer, at, 3));
            keys.answered(Header.tag(buffer, at), Header.word(buffer, at, 0), key);
        }
        return credits.received(type, Header.credits(buffer, at));
    }

    /** Sends the keys and credits that the peer waits for. Returns false if some must wait for room. */
    synchronized boolean answer() {
        if (state != State.OPEN) {
            return true;
        }
        for (KeyRequest asked = keyRequests.peek(); asked != null; asked = keyRequests.peek()) {
            Device.Region region = local.adapter.segment(asked.segment());
            boolean sent = region == null
                    ? control(Header.KEY_REPLY, asked.segment(), asked.ticket(), 0, 0, 0)
                    : control(
                            Header.KEY_REPLY,
                            asked.segment(),
                            asked.ticket(),
                            region.address(),
                            region.size(),
                            region.remoteKey());
            if (!sent) {
                return false;
            }
            keyRequests.remove();
        }
        return !credits.overdue() || control(Header.CREDITS, 0, 0, 0, 0, 0);
    }

    /** Makes sure that the peer's adapter has something to acknowledge. It does so for a paused process too. */
    synchronized void probe() {
        SendQueue queue = use();
        if (queue != null && !queue.awaitsLast()) {
            Hello peer = attached().peer();
            queue.probe(peer.targetAddress(), peer.targetKey());
        }
    }

    /** Whether the peer has all that was sent, or wants no more. If that is not known, it finds out. */
    synchronized boolean drained() {
        if (state != State.OPEN || peerClosed || attached().queue().idle()) {
            return true;
        }
        probe();
        return false;
    }
}
