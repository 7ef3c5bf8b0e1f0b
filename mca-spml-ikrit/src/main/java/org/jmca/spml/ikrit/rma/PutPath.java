package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.job.Progress;
import org.jmca.spi.protocol.CreditWindow;
import org.jspecify.annotations.Nullable;

/** Sends put messages to one target: straight, or through its relay and within that relay's credit. */
public final class PutPath {
    final int target;
    final Endpoint endpoint;
    final int maxPiece;

    private final Channel channel;
    private final Progress progress;
    private final int firstHop;
    private final int leg;
    private final @Nullable CreditWindow credit;

    private PutPath(RmaServices services, int target, int firstHop, int maxPiece, @Nullable CreditWindow credit) {
        this.target = target;
        this.endpoint = services.network().endpoint(firstHop);
        this.maxPiece = Math.min(endpoint.maxPayload(), maxPiece);
        this.channel = services.channel();
        this.progress = services.progress();
        this.firstHop = firstHop;
        this.leg = credit == null ? 0 : Wire.TO_RELAY;
        this.credit = credit;
    }

    public static PutPath direct(RmaServices services, int target) {
        return new PutPath(services, target, target, Integer.MAX_VALUE, null);
    }

    public static PutPath relayed(RmaServices services, int target, int relay, int maxPiece, CreditWindow credit) {
        return new PutPath(services, target, relay, maxPiece, credit);
    }

    /** Sends a put or a marker, and waits for room. */
    public void send(int kind, long b, long c, long d, MemorySegment payload, long from, int length) {
        takeCredit(length);
        try {
            channel.send(firstHop, kind + leg, target, b, c, d, payload, from, length);
        } catch (RuntimeException e) {
            cancelCredit(length);
            throw e;
        }
    }

    /** Like {@link #send}, but the transport may read the payload until it runs {@code returned}. */
    void lend(int kind, long b, long c, long d, MemorySegment payload, long from, int length, Completion returned) {
        takeCredit(length);
        try {
            long wait = Progress.START;
            while (!channel.tryLend(firstHop, kind + leg, target, b, c, d, payload, from, length, returned)) {
                wait = progress.idle(wait, this);
            }
        } catch (RuntimeException e) {
            cancelCredit(length);
            throw e;
        }
    }

    private void takeCredit(int length) {
        if (credit != null) {
            credit.take(Wire.relayCost(length), progress, this);
        }
    }

    /** A send throws if another thread has freed its source. The job goes on, so the credit must not be lost. */
    private void cancelCredit(int length) {
        if (credit != null) {
            credit.cancel(Wire.relayCost(length));
        }
    }

    @Override
    public String toString() {
        return "room for a put to PE " + target + (credit == null ? "" : " through the relay PE " + firstHop);
    }
}
