package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Region;
import org.jmca.spi.spml.Route;
import org.jmca.spi.spml.Transfers;
import org.jspecify.annotations.Nullable;

/** The module: resolves routes, and hands each arriving message to the part that it is for. See {@link Wire}. */
final class Ikrit implements Transfers, Receiver {
    private final Settings settings;
    private final boolean tracing;
    private final Services services;
    private final RelayMap relays;
    private final Peers peers;
    private final Target target;
    private final @Nullable Relay relay;
    private final ClosingPeers closing;
    private final Inbox inbox;
    private final AtomicReferenceArray<@Nullable Outbox> outboxes;

    Ikrit(Context context, Settings settings) {
        Job job = context.get(Job.class);
        Progress progress = context.get(Progress.class);
        Network network = context.get(Network.class);
        this.settings = settings;
        this.tracing = context.log().enabled(Log.TRACE);
        this.services = new Services(
                job,
                progress,
                context.get(Ordering.class),
                network,
                context.get(Heap.class),
                context.log(),
                network.channel("spml.ikrit", this),
                new RequestPool("put", settings, job, progress, context.log()),
                new RequestPool("get", settings, job, progress, context.log()));
        this.relays = new RelayMap(context.get(JobMap.class), settings.relays());
        this.peers = new Peers(services, relays);
        this.target = new Target(services);
        this.relay = settings.relays() > 0 ? new Relay(services, relays, target) : null;
        this.closing = context.get(ClosingPeers.class);
        this.inbox = new Inbox(services, settings, closing);
        this.outboxes = new AtomicReferenceArray<>(job.nPes());
        if (relay != null) {
            progress.addTask(relay);
        }
    }

    @Override
    public Route route(int pe, Region region) {
        if (pe == services.job().myPe()) {
            return new MappedRoute(region.local());
        }
        if (services.network().endpoint(pe).isMapped()) {
            return new MappedRoute(region.within(services.network().map(pe, region.segment())));
        }
        return new RemoteRoute(peers.get(pe), region.segment(), region.offset());
    }

    @Override
    public void fence() {
        services.ordering().fence();
    }

    @Override
    public void quiet() {
        services.ordering().quiet();
    }

    @Override
    public void send(int pe, byte[] payload) {
        if (payload.length > settings.maxMessage()) {
            throw new IllegalArgumentException("a message of " + payload.length + " bytes is past the limit of "
                    + settings.maxMessage() + "; raise spml_ikrit_max_message, or use put");
        }
        outboxOf(pe).send(payload);
    }

    private Outbox outboxOf(int pe) {
        if (outboxes.get(pe) == null) {
            // The lane is where the receiver's refusal of a message would be reported.
            peers.directLane(pe);
            outboxes.compareAndSet(pe, null, new Outbox(services, settings, inbox, closing, pe));
        }
        return Objects.requireNonNull(outboxes.get(pe));
    }

    @Override
    public @Nullable Delivery receive(int pe, long timeoutNanos) {
        return inbox.receive(pe, timeoutNanos);
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        if (tracing) {
            trace(source, kind, a, b, c, d, length);
        }
        switch (kind) {
            case Wire.PUT, Wire.PUT_VALUE, Wire.MARK ->
                target.accept(source, Wire.DIRECT, kind, b, c, d, buffer, at, length);
            case Wire.GET -> target.onGet(source, a, b, c, d);
            case Wire.GET_VALUE -> target.onGetValue(source, a, b, d);
            case Wire.DATA, Wire.VALUE, Wire.GET_REFUSED -> onGetReply(source, kind, a, b, buffer, at, length);
            case Wire.MARKED, Wire.REFUSED -> onLaneReply(source, kind, a, b);
            case Wire.MESSAGE -> onFragment(source, a, b, buffer, at, length);
            case Wire.PROBE -> onProbe(source, a);
            case Wire.CREDIT, Wire.STATUS, Wire.DEADLOCK -> onSendReply(source, kind, a, b);
            case Wire.TRACER -> onTracer(source, a, b, c, d);
            case Wire.RELAY_CREDIT -> peers.onRelayCredit(source, a);
            default -> onRelayed(source, kind, a, b, c, d, buffer, at, length);
        }
    }

    private void trace(int source, int kind, long a, long b, long c, long d, int length) {
        services.log().log(Log.TRACE, "from PE " + source + ": " + Wire.dump(kind, a, b, c, d, length));
    }

    private void onRelayed(
            int source, int kind, long a, long b, long c, long d, MemorySegment data, long at, int length) {
        int myPe = services.job().myPe();
        int plain = kind % Wire.TO_RELAY;
        int leg = kind - plain;
        if (leg > Wire.FROM_RELAY || (plain > Wire.MARK && kind != Wire.REFUSED + Wire.FROM_RELAY)) {
            target.refuse(source, Wire.DIRECT, Wire.BAD_KIND);
        } else if (leg == Wire.TO_RELAY && relay != null) {
            relay.pass(source, a, plain, b, c, d, data, at, length);
        } else if (leg == Wire.TO_RELAY || relays.between(a, myPe) != source) {
            target.refuse(source, Wire.DIRECT, Wire.BAD_RELAY);
        } else if (plain == Wire.REFUSED) {
            target.refuse((int) a, myPe, (int) b);
        } else {
            target.accept((int) a, myPe, plain, b, c, d, data, at, length);
        }
    }

    private void onGetReply(int source, int kind, long request, long word, MemorySegment buffer, long at, int length) {
        Peer peer = peers.find(source);
        if (peer == null || !peer.packedReader().onReply(kind, request, word, buffer, at, length)) {
            services.ignore(source, "a reply");
        }
    }

    private void onLaneReply(int source, int kind, long farPe, long word) {
        MessageLane lane = peers.findLane(source, farPe);
        if (lane != null && kind == Wire.REFUSED) {
            lane.order().refused(Wire.describeRefusal(source, "a put or a message", word));
        } else if (lane == null || !lane.onMarked(word)) {
            services.ignore(source, "an acknowledgement");
        }
    }

    private void onFragment(int source, long total, long position, MemorySegment buffer, long at, int length) {
        int fault = inbox.onFragment(source, total, position, buffer, at, length);
        if (fault != Wire.NO_FAULT) {
            target.refuse(source, Wire.DIRECT, fault);
        }
    }

    private void onProbe(int source, long needed) {
        Outbox outbox = outboxes.get(source);
        long stall = outbox == null ? 0 : outbox.stall();
        services.channel().post(source, Wire.STATUS, inbox.onProbe(source, needed), stall, 0, 0);
    }

    /** See {@link Outbox}. Where several threads are stalled, one way on is enough to end in some cycle. */
    private void onTracer(int source, long origin, long firstPe, long digest, long hops) {
        int myPe = services.job().myPe();
        int nPes = outboxes.length();
        if (origin < 0 || origin > myPe || firstPe < 0 || firstPe >= nPes || hops < 1) {
            services.ignore(source, "a tracer");
        } else if (origin == myPe) {
            Outbox outbox = outboxes.get((int) firstPe);
            if (outbox != null) {
                outbox.onTracerBack(source, digest, hops);
            }
        } else if (hops < nPes) {
            Outbox next = firstStalled((int) origin);
            if (next != null) {
                next.passTracer(source, origin, firstPe, digest, hops);
            }
        }
    }

    /** The stalled outbox for the lowest other PE from that one up. */
    private @Nullable Outbox firstStalled(int lowestPe) {
        for (int pe = lowestPe; pe < outboxes.length(); pe++) {
            Outbox outbox = outboxes.get(pe);
            if (outbox != null && outbox.stall() != 0 && pe != services.job().myPe()) {
                return outbox;
            }
        }
        return null;
    }

    private void onSendReply(int source, int kind, long a, long b) {
        Outbox outbox = outboxes.get(source);
        if (outbox == null || !outbox.onAnswer(kind, a, b)) {
            services.ignore(source, "a credit");
        }
    }
}
