package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** The ordered stream of this protocol's active messages to one target, straight or through its relay. */
final class MessageLane {
    private final Channel channel;
    private final Progress progress;
    private final int target;
    private final @Nullable RelayCredit relay;
    private final int firstHop;
    private final int kindFlag;
    private final long farPe;
    private final AtomicLong lastTicket = new AtomicLong(-1);
    private final Lane order;

    MessageLane(Services services, int target, @Nullable RelayCredit relay) {
        this.channel = services.channel();
        this.progress = services.progress();
        this.target = target;
        this.relay = relay;
        this.firstHop = relay == null ? target : relay.pe();
        this.kindFlag = relay == null ? 0 : Wire.TO_RELAY;
        this.farPe = relay == null ? Wire.DIRECT : target;
        this.order = services.ordering().lane(target, relay == null ? Ordering.MESSAGES : relay, this::mark);
    }

    /** Its entry in the ordering record. */
    Lane order() {
        return order;
    }

    int firstHop() {
        return firstHop;
    }

    boolean isRelayed() {
        return relay != null;
    }

    /** Sends a put or a marker, and waits for room. */
    void send(int kind, long b, long c, long d, MemorySegment payload, long from, int length) {
        if (relay != null) {
            relay.take(length);
        }
        try {
            channel.send(firstHop, kind + kindFlag, farPe, b, c, d, payload, from, length);
        } catch (RuntimeException e) {
            throw unsent(length, e);
        }
    }

    /** Like {@link #send}, but the transport may read the payload until it runs {@code returned}. */
    void lend(int kind, long b, long c, long d, MemorySegment payload, long from, int length, Completion returned) {
        if (relay != null) {
            relay.take(length);
        }
        try {
            long wait = Progress.START;
            while (!channel.tryLend(firstHop, kind + kindFlag, farPe, b, c, d, payload, from, length, returned)) {
                wait = progress.idle(wait, this);
            }
        } catch (RuntimeException e) {
            throw unsent(length, e);
        }
    }

    /** Another thread may free a put's source while it waits, and the job goes on. */
    private RuntimeException unsent(int length, RuntimeException cause) {
        if (relay != null) {
            relay.giveBack(length);
        }
        return cause;
    }

    private void mark(long ticket) {
        lastTicket.accumulateAndGet(ticket, Math::max);
        send(Wire.MARK, ticket, 0, 0, MemorySegment.NULL, 0, 0);
    }

    /** Takes a marker's answer, and returns false if no such marker was sent. */
    boolean onMarked(long ticket) {
        if (ticket < 0 || ticket > lastTicket.get()) {
            return false;
        }
        order.completed(ticket);
        return true;
    }

    @Override
    public String toString() {
        return "room for a put to PE " + target;
    }
}
