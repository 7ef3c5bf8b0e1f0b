package org.jmca.amo.ucp;

import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jmca.amo.ucp.Requests.Request;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Region;
import org.jspecify.annotations.Nullable;

/**
 * Atomics by active message, which the target's CPU carries out: see {@link Packets}. When the transport has no room,
 * a request makes its caller drive progress and a reply waits in the channel's pending queue, so each operation runs
 * once.
 */
final class SoftwareAtomics implements Receiver {
    private final Ordering ordering;
    private final Requests requests;
    private final Target target;
    private final Log log;
    private final boolean tracing;
    private final AtomicReferenceArray<@Nullable Peer> peers;
    // PEs that were told of a bad posted request since their last flush. Telling each once bounds the pending queue.
    private final BitSet told = new BitSet();
    private final Channel channel;

    SoftwareAtomics(Context context, Requests requests, boolean deviceMode) {
        this.ordering = context.get(Ordering.class);
        this.requests = requests;
        this.target = new Target(context.get(Heap.class), deviceMode);
        this.peers = new AtomicReferenceArray<>(context.get(Job.class).nPes());
        this.log = context.log();
        this.tracing = log.enabled(Log.TRACE);
        this.channel = context.get(Network.class).channel("amo.ucp", this);
    }

    AtomicRoute route(int pe, Region region, int width) {
        return new MessageRoute(peer(pe), region.segment(), region.offset(), width);
    }

    private synchronized Peer peer(int pe) {
        Peer peer = peers.get(pe);
        if (peer == null) {
            peer = new Peer(pe);
            peers.set(pe, peer);
        }
        return peer;
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        if (tracing) {
            log.log(Log.TRACE, "from PE " + source + ": " + Packets.dump(kind, a, b, c, d));
        }
        switch (kind) {
            case Packets.REQUEST -> serve(source, a, b, c, d, length);
            case Packets.FLUSH -> {
                told.clear(source);
                answer(source, Packets.COMPLETION, a, 0);
            }
            case Packets.REPLY -> onReply(source, a, b);
            case Packets.ERROR -> onError(source, a, b);
            case Packets.COMPLETION -> onCompletion(source, a);
            default -> refuse(source, Packets.POSTED, Packets.BAD_MESSAGE);
        }
    }

    private void serve(int source, long header, long location, long operand, long expected, int length) {
        long id = Packets.id(header);
        int fault = length == 0 ? target.check(header, location) : Packets.BAD_MESSAGE;
        if (fault != Packets.NO_FAULT) {
            refuse(source, id, fault);
            return;
        }
        long old = target.execute(header, location, operand, expected);
        if (id != Packets.POSTED) {
            answer(source, Packets.REPLY, id, old);
        }
    }

    private void refuse(int source, long id, int fault) {
        if (id == Packets.POSTED) {
            if (told.get(source)) {
                return;
            }
            told.set(source);
        }
        answer(source, Packets.ERROR, id, fault);
    }

    private void onReply(int source, long id, long old) {
        Request request = requests.find(source, id);
        if (request == null) {
            ignore(source, "a reply");
        } else {
            request.complete(old);
        }
    }

    private void onError(int source, long id, long fault) {
        String why = "PE " + source + " refused an atomic: " + Packets.describeFault(fault);
        Request request = requests.find(source, id);
        Peer peer = peers.get(source);
        if (request != null) {
            request.refuse(why);
        } else if (id == Packets.POSTED && peer != null) {
            peer.lane.refused(why);
        } else {
            ignore(source, "an error");
        }
    }

    private void onCompletion(int source, long ticket) {
        Peer peer = peers.get(source);
        if (peer == null || ticket < 0 || ticket > peer.lastTicket.get()) {
            ignore(source, "a completion");
        } else {
            peer.lane.completed(ticket);
        }
    }

    private void ignore(int source, String what) {
        log.log(Log.INFO, "ignored " + what + " from PE " + source + " that answers no request");
    }

    private void answer(int pe, int kind, long a, long b) {
        traceSent(pe, kind, a, b, 0, 0);
        channel.post(pe, kind, a, b, 0, 0);
    }

    private void traceSent(int pe, int kind, long a, long b, long c, long d) {
        if (tracing) {
            log.log(Log.TRACE, "to PE " + pe + ": " + Packets.dump(kind, a, b, c, d));
        }
    }

    /** The initiator's side for one target. */
    private final class Peer {
        private final int pe;
        private final AtomicLong lastTicket = new AtomicLong(-1);
        private final Lane lane;

        Peer(int pe) {
            this.pe = pe;
            this.lane = ordering.lane(pe, Ordering.MESSAGES, this::flush);
        }

        void post(int size, int opcode, long location, long operand) {
            lane.enter();
            send(Packets.REQUEST, Packets.header(Packets.POSTED, size, opcode), location, operand, 0);
            lane.issued();
        }

        long fetch(int size, int opcode, long location, long operand, long expected) {
            lane.enter();
            Request request = requests.start(pe);
            send(Packets.REQUEST, Packets.header(request.id(), size, opcode), location, operand, expected);
            return request.finish();
        }

        private void flush(long ticket) {
            lastTicket.accumulateAndGet(ticket, Math::max);
            send(Packets.FLUSH, ticket, 0, 0, 0);
        }

        private void send(int kind, long a, long b, long c, long d) {
            traceSent(pe, kind, a, b, c, d);
            channel.send(pe, kind, a, b, c, d);
        }
    }

    private record MessageRoute(Peer peer, int segment, long start, int width) implements AtomicRoute {
        @Override
        public void post(AtomicOp op, long offset, long value) {
            peer.post(width, Packets.opcodeOf(op), locate(offset), value);
        }

        @Override
        public long fetch(AtomicOp op, long offset, long value) {
            return peer.fetch(width, Packets.opcodeOf(op), locate(offset), value, 0);
        }

        @Override
        public long read(long offset) {
            return peer.fetch(width, Packets.READ, locate(offset), 0, 0);
        }

        @Override
        public long compareAndExchange(long offset, long expected, long value) {
            return peer.fetch(width, Packets.COMPARE_SWAP, locate(offset), value, expected);
        }

        private long locate(long offset) {
            return Heap.locationOf(segment, start + offset);
        }
    }
}
