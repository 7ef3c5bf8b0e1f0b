package org.jmca.amo.ucp;

import java.lang.foreign.MemorySegment;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Region;
import org.jmca.spi.protocol.CreditWindow;
import org.jmca.spi.protocol.Lanes;
import org.jmca.spi.protocol.PeerTable;
import org.jmca.spi.protocol.Request;
import org.jmca.spi.protocol.RequestPool;

/**
 * Atomics by active message, which the target's CPU carries out: see {@link Packets}. When the transport has no room,
 * a request makes its caller drive progress and a reply waits in the channel's pending queue, so each operation runs
 * once.
 */
final class SoftwareAtomics implements Receiver {
    /** How many bytes of old values a target may owe this PE, and so may have to keep in its queue. */
    private static final int REPLY_WINDOW = 2 * Packets.MAX_PAYLOAD;

    private final int myPe;
    private final Network network;
    private final Progress progress;
    private final PeerTable<CreditWindow> replyWindows;
    private final Lanes lanes;
    private final RequestPool<Fetch> requests;
    private final AtomicTarget target;
    private final Log log;
    private final boolean tracing;
    private final Channel channel;

    SoftwareAtomics(Context context, RequestPool<Fetch> requests, boolean deviceMode) {
        this.myPe = context.get(Job.class).myPe();
        this.network = context.get(Network.class);
        this.progress = context.get(Progress.class);
        this.replyWindows = new PeerTable<>(context.get(Job.class).nPes(), _ -> new CreditWindow(REPLY_WINDOW));
        this.lanes = context.get(Lanes.class);
        this.requests = requests;
        this.target = new AtomicTarget(context.get(Heap.class), deviceMode);
        this.log = context.log();
        this.tracing = log.enabled(Log.TRACE);
        this.channel = network.channel("amo.ucp", this);
    }

    AtomicRoute route(int pe, Region region, int width, Ordering ordering) {
        return new MessageRoute(this, requests, pe, lanes.messages(ordering, pe), region, width);
    }

    /** The longest payload for a PE. It holds a whole number of pairs of longs. */
    int maxPayload(int pe) {
        return Math.min(network.endpoint(pe).maxPayload(), Packets.MAX_PAYLOAD) & -(2 * Long.BYTES);
    }

    /** Waits until the PE may owe so many more bytes of old values. The request gives them back when it ends. */
    void reserveReply(int pe, Fetch request, int bytes) {
        CreditWindow window = replyWindows.get(pe);
        window.take(bytes, progress, request);
        request.refundAtEnd(window, bytes);
    }

    void request(int pe, long header, long location, long operand, long expected) {
        traceSent(pe, Packets.REQUEST, header, location, operand, expected);
        channel.send(pe, Packets.REQUEST, header, location, operand, expected);
    }

    /** Sends a RUN or an INDEXED. */
    void send(int pe, int kind, long header, long location, MemorySegment payload, long at, int length) {
        traceSent(pe, kind, header, location, 0, 0);
        channel.send(pe, kind, header, location, 0, 0, payload, at, length);
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        if (tracing) {
            log.log(Log.TRACE, "from PE " + source + ": " + Packets.dump(kind, a, b, c, d));
        }
        switch (kind) {
            case Packets.REQUEST -> serve(source, a, b, c, d, length);
            case Packets.RUN -> serveRun(source, a, b, buffer, at, length);
            case Packets.INDEXED -> serveIndexed(source, a, b, buffer, at, length);
            case Packets.REPLY, Packets.ERROR, Packets.OLD_VALUES -> onReply(source, kind, a, b, buffer, at, length);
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

    private void serveRun(int source, long header, long location, MemorySegment payload, long at, int length) {
        long id = Packets.id(header);
        int fault = target.checkRun(header, location, length);
        if (fault != Packets.NO_FAULT) {
            refuse(source, id, fault);
            return;
        }
        int bytes = target.executeRun(header, location, payload, at, length);
        if (id != Packets.POSTED) {
            traceSent(source, Packets.OLD_VALUES, id, 0, 0, 0);
            channel.postCopy(source, Packets.OLD_VALUES, id, 0, 0, 0, target.oldValues(), bytes);
        }
    }

    private void serveIndexed(int source, long header, long location, MemorySegment payload, long at, int length) {
        int fault = target.executeIndexed(header, location, payload, at, length);
        if (fault != Packets.NO_FAULT) {
            refuse(source, Packets.id(header), fault);
        }
    }

    private void refuse(int source, long id, int fault) {
        if (id == Packets.POSTED) {
            lanes.refuse(source, myPe, "an atomic: " + Packets.describeFault(fault));
        } else {
            answer(source, Packets.ERROR, id, fault);
        }
    }

    private void onReply(int source, int kind, long id, long word, MemorySegment payload, long at, int length) {
        Request request = requests.find(source, id);
        if (request == null) {
            log.log(Log.INFO, "ignored a reply from PE " + source + " that answers no request");
        } else if (kind == Packets.REPLY) {
            request.onValue(word);
        } else if (kind == Packets.OLD_VALUES) {
            request.onData(payload, at, length);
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
}
