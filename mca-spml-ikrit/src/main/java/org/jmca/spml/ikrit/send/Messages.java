package org.jmca.spml.ikrit.send;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jmca.spi.protocol.Lanes;
import org.jmca.spi.protocol.PeerTable;
import org.jmca.spi.spml.Transfers;
import org.jspecify.annotations.Nullable;

/** {@code send} and {@code receive}: one {@link Inbox}, an {@link Outbox} for each PE, and the messages between them. */
public final class Messages {
    /** The values of {@code spml_ikrit_message_buffer}, {@code max_message} and {@code deadlock_timeout}. */
    public record Limits(long messageBuffer, long maxMessage, Duration deadlockTimeout) {}

    private final SendServices services;
    private final Lanes lanes;
    private final Log log;
    private final boolean tracing;
    private final Inbox inbox;
    private final PeerTable<Outbox> outboxes;

    public Messages(Context context, Limits limits) {
        Network network = context.get(Network.class);
        Ordering root = context.get(Ordering.class);
        this.services = new SendServices(
                context.get(Job.class),
                context.get(Progress.class),
                network,
                context.get(ClosingPeers.class),
                network.channel(SendWire.CHANNEL, this::onMessage),
                limits);
        this.lanes = context.get(Lanes.class);
        this.log = context.log();
        this.tracing = log.enabled(Log.TRACE);
        this.inbox = new Inbox(services);
        this.outboxes = new PeerTable<>(services.job().nPes(), pe -> openOutbox(root, pe));
    }

    private Outbox openOutbox(Ordering root, int pe) {
        // The receiver's refusal of a message is reported on this lane.
        lanes.messages(root, pe);
        return new Outbox(services, inbox, pe);
    }

    public void send(int pe, byte[] payload) {
        long limit = services.limits().maxMessage();
        if (payload.length > limit) {
            throw new IllegalArgumentException("a message of " + payload.length + " bytes is past the limit of " + limit
                    + "; raise spml_ikrit_max_message, or use put");
        }
        outboxes.get(pe).send(payload);
    }

    public Transfers.@Nullable Delivery receive(int pe, long timeoutNanos) {
        return inbox.receive(pe, timeoutNanos);
    }

    private void onMessage(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        if (tracing) {
            log.log(Log.TRACE, "from PE " + source + ": " + SendWire.dump(kind, a, b, c, d, length));
        }
        switch (kind) {
            case SendWire.MESSAGE -> refuseIfFaulty(source, inbox.onFragment(source, a, b, buffer, at, length));
            case SendWire.PROBE -> onProbe(source, a);
            case SendWire.CREDIT, SendWire.STATUS, SendWire.DEADLOCK -> onAnswer(source, kind, a, b);
            case SendWire.TRACER -> onTracer(source, a, b, c, d);
            default -> refuseIfFaulty(source, "no such kind of message");
        }
    }

    private void refuseIfFaulty(int source, @Nullable String fault) {
        if (fault != null) {
            lanes.refuse(source, services.job().myPe(), "a message: " + fault);
        }
    }

    private void onProbe(int source, long needed) {
        Outbox outbox = outboxes.find(source);
        long stall = outbox == null ? 0 : outbox.stall();
        services.channel().post(source, SendWire.STATUS, inbox.onProbe(source, needed), stall, 0, 0);
    }

    private void onAnswer(int source, int kind, long a, long b) {
        Outbox outbox = outboxes.find(source);
        if (outbox == null || !outbox.onAnswer(kind, a, b)) {
            ignore(source, "a credit");
        }
    }

    /** See {@link Outbox}. If several outboxes are stalled, following any one of them still leads into a cycle. */
    private void onTracer(int source, long origin, long firstPe, long digest, long hops) {
        int myPe = services.job().myPe();
        int nPes = services.job().nPes();
        if (origin < 0 || origin > myPe || firstPe < 0 || firstPe >= nPes || hops < 1) {
            ignore(source, "a tracer");
        } else if (origin == myPe) {
            Outbox outbox = outboxes.find(firstPe);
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
        for (int pe = lowestPe; pe < services.job().nPes(); pe++) {
            Outbox outbox = outboxes.find(pe);
            if (outbox != null && outbox.stall() != 0 && pe != services.job().myPe()) {
                return outbox;
            }
        }
        return null;
    }

    private void ignore(int source, String what) {
        log.log(Log.INFO, "ignored " + what + " from PE " + source + " that answers no request");
    }
}
