package org.jmca.btl.verbs.datapath;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import org.jmca.btl.verbs.device.DatagramPort;
import org.jmca.btl.verbs.device.Device;
import org.jmca.btl.verbs.device.QueuePair;
import org.jmca.spi.sbgp.PortPair;
import org.jspecify.annotations.Nullable;

/**
 * The reliable connection to one peer over one pair of ports: its state, its messages and their credits. Its monitor
 * guards every post, so that {@link #close} can promise that none follows.
 */
public final class Connection {
    private static final int RAIL_BITS = 8;

    /** The most connections to one peer. */
    public static final int MAX_RAILS = 1 << RAIL_BITS;

    public final int pe;
    public final int rail;
    public final PortPair pair;
    public final DatagramPort local;

    private final Consumer<Connection> connect;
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

    /** The state that exists once the local queue pair is connected to the peer's. */
    public record Attachment(SendQueue queue, int queuePair, QueuePair.ConnectInfo peer) {}

    private record KeyRequest(int segment, long ticket) {}

    /** @param connect called on first use, under this connection's lock, to start the handshake */
    public Connection(int pe, int rail, PortPair pair, DatagramPort local, int credits, Consumer<Connection> connect) {
        this.pe = pe;
        this.rail = rail;
        this.pair = pair;
        this.local = local;
        this.credits = new Credits(credits);
        this.connect = connect;
    }

    /** The number by which a PE knows its connection to {@code pe}. */
    public static int id(int pe, int rail) {
        return (pe << RAIL_BITS) | rail;
    }

    public static int peOf(int id) {
        return id >>> RAIL_BITS;
    }

    public static int railOf(int id) {
        return id & (MAX_RAILS - 1);
    }

    /** Returns the queue if it may be posted to, which holds while the caller has the lock. The first call connects. */
    public synchronized @Nullable SendQueue use() {
        if (state == State.UNUSED) {
            state = State.CONNECTING;
            connect.accept(this);
        }
        return state == State.OPEN ? attached().queue() : null;
    }

    public void attach(Attachment joined) {
        attachment = joined;
    }

    @Nullable
    public Attachment attachment() {
        return attachment;
    }

    public Attachment attached() {
        return Objects.requireNonNull(attachment);
    }

    /** The peer's queue pair is known to be ready for ours. */
    public synchronized void open() {
        if (state == State.CONNECTING) {
            state = State.OPEN;
        }
    }

    public synchronized boolean isConnecting() {
        return state == State.CONNECTING;
    }

    /** Refuses every later post. Returns whether it was not closed before. */
    public synchronized boolean close() {
        boolean first = state != State.CLOSED;
        state = State.CLOSED;
        return first;
    }

    public synchronized void peerClosed() {
        peerClosed = true;
    }

    public synchronized boolean trySend(
            int tag, long a, long b, long c, long d, MemorySegment payload, long from, int length) {
        return credits.canSend() && send(MessageHeader.MESSAGE, tag, a, b, c, d, payload, from, length);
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
            if (control(MessageHeader.KEY_REQUEST, segment, ticket, 0, 0, 0)) {
                keys.asked(segment, ticket);
            }
        }
        return key;
    }

    public synchronized void forget(int segment) {
        keys.forget(segment);
    }

    /** Acts on a valid header. Returns false if it breaks the rules on credits. */
    public synchronized boolean received(MemorySegment buffer, long at) {
        // The peer sends only once both ends are joined, so its message also completes the handshake.
        open();
        int type = MessageHeader.type(buffer, at);
        if (type == MessageHeader.KEY_REQUEST) {
            keyRequests.add(new KeyRequest(MessageHeader.tag(buffer, at), MessageHeader.word(buffer, at, 0)));
        } else if (type == MessageHeader.KEY_REPLY) {
            var key = new RemoteKeys.Key(MessageHeader.word(buffer, at, 1), MessageHeader.word(buffer, at, 2), (int)
                    MessageHeader.word(buffer, at, 3));
            keys.answered(MessageHeader.tag(buffer, at), MessageHeader.word(buffer, at, 0), key);
        }
        return credits.received(type, MessageHeader.credits(buffer, at));
    }

    /** Sends the keys and credits that the peer waits for. Returns false if some must wait for room. */
    public synchronized boolean answer() {
        if (state != State.OPEN) {
            return true;
        }
        for (KeyRequest asked = keyRequests.peek(); asked != null; asked = keyRequests.peek()) {
            Device.Region region = local.adapter.segment(asked.segment());
            boolean sent = region == null
                    ? control(MessageHeader.KEY_REPLY, asked.segment(), asked.ticket(), 0, 0, 0)
                    : control(
                            MessageHeader.KEY_REPLY,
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
        return !credits.overdue() || control(MessageHeader.CREDITS, 0, 0, 0, 0, 0);
    }

    /** Posts a keepalive unless a signalled request is pending. The peer's adapter acknowledges it even in a pause. */
    public synchronized void probe() {
        SendQueue queue = use();
        if (queue != null && !queue.awaitsLast()) {
            QueuePair.ConnectInfo peer = attached().peer();
            queue.probe(peer.targetAddress(), peer.targetKey());
        }
    }

    /** Whether all that was sent is acknowledged, or the peer has closed. If not, it posts a signalled probe. */
    public synchronized boolean drained() {
        if (state != State.OPEN || peerClosed || attached().queue().idle()) {
            return true;
        }
        probe();
        return false;
    }
}
