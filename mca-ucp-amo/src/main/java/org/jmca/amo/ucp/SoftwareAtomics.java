package org.jmca.amo.ucp;

import java.lang.foreign.MemorySegment;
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
import org.jmca.spi.protocol.Lanes;
import org.jmca.spi.protocol.Request;
import org.jmca.spi.protocol.RequestPool;

/**
 * Atomics by active message, which the target's CPU carries out: see {@link Packets}. When the transport has no room,
 * a request makes its caller drive progress and a reply waits in the channel's pending queue, so each operation runs
 * once.
 */
final class SoftwareAtomics implements Receiver {
    private final int myPe;
    private final Lanes lanes;
    private final RequestPool<Request> requests;
    private final AtomicTarget target;
    private final Log log;
    private final boolean tracing;
    private final Channel channel;

    SoftwareAtomics(Context context, RequestPool<Request> requests, boolean deviceMode) {
        this.myPe = context.get(Job.class).myPe();
        this.lanes = context.get(Lanes.class);
        this.requests = requests;
        this.target = new AtomicTarget(context.get(Heap.class), deviceMode);
        this.log = context.log();
        this.tracing = log.enabled(Log.TRACE);
        this.channel = context.get(Network.class).channel("amo.ucp", this);
    }

    AtomicRoute route(int pe, Region region, int width, Ordering ordering) {
        return new MessageRoute(pe, lanes.messages(ordering, pe), region, width);
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        if (tracing) {
            log.log(Log.TRACE, "from PE " + source + ": " + Packets.dump(kind, a, b, c, d));
        }
        switch (kind) {
            case Packets.REQUEST -> serve(source, a, b, c, d, length);
            case Packets.REPLY, Packets.ERROR -> onReply(source, kind, a, b);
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
            lanes.refuse(source, myPe, "an atomic: " + Packets.describeFault(fault));
        } else {
            answer(source, Packets.ERROR, id, fault);
        }
    }

    private void onReply(int source, int kind, long id, long word) {
        Request request = requests.find(source, id);
        if (request == null) {
            log.log(Log.INFO, "ignored a reply from PE " + source + " that answers no request");
        } else if (kind == Packets.REPLY) {
            request.onValue(word);
        } else {
            request.onRefused("PE " + source + " refused an atomic: " + Packets.describeFault(word));
        }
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

    private final class MessageRoute implements AtomicRoute {
        private final int pe;
        private final Lane lane;
        private final int segment;
        private final long start;
        private final int width;

        MessageRoute(int pe, Lane lane, Region region, int width) {
            this.pe = pe;
            this.lane = lane;
            this.segment = region.segment();
            this.start = region.offset();
            this.width = width;
        }

        @Override
        public void post(AtomicOp op, long offset, long value) {
            lane.enter();
            send(Packets.POSTED, Packets.opcodeOf(op), offset, value, 0);
            lane.issued();
        }

        @Override
        public long fetch(AtomicOp op, long offset, long value) {
            return roundTrip(Packets.opcodeOf(op), offset, value, 0);
        }

        @Override
        public long read(long offset) {
            return roundTrip(Packets.READ, offset, 0, 0);
        }

        @Override
        public long compareAndExchange(long offset, long expected, long value) {
            return roundTrip(Packets.COMPARE_SWAP, offset, value, expected);
        }

        private long roundTrip(int opcode, long offset, long operand, long expected) {
            lane.enter();
            try (Request request = requests.take(pe)) {
                request.expectValue();
                send(request.id(), opcode, offset, operand, expected);
                request.started();
                return request.await();
            }
        }

        private void send(long id, int opcode, long offset, long operand, long expected) {
            long header = Packets.header(id, width, opcode);
            long location = Heap.locationOf(segment, start + offset);
            traceSent(pe, Packets.REQUEST, header, location, operand, expected);
            channel.send(pe, Packets.REQUEST, header, location, operand, expected);
        }
    }
}
