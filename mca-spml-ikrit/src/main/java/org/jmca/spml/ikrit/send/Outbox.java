package org.jmca.spml.ikrit.send;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Progress;
import org.jmca.spi.protocol.CreditWindow;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages to one PE, within the credit that its {@link Inbox} gives.
 *
 * <p>A sender without credit is <em>stalled</em>, and probes its peer at intervals. Two PEs that are stalled on each
 * other may still have other threads that receive, so it is a deadlock only when many answers in a row show that
 * neither has received anything. Counting answers rather than time keeps a paused process from looking stuck.
 *
 * <p>For longer cycles it also sends a <em>tracer</em> in each round, which stalled PEs pass on to the PE that they wait
 * for. Each adds its state to a digest. If that comes back unchanged many times in a row, the cycle is a deadlock. Only
 * the tracer of its lowest PE gets round, and that PE's exception is enough to break it.
 */
final class Outbox {
    private static final int ROUNDS = 10;
    private static final long NO_STALL = 0;
    private static final long DIGEST_FACTOR = 0x9E3779B97F4A7C15L;

    private final SendServices services;
    private final Messages.Limits limits;
    private final Inbox inbox;
    private final ClosingPeers closing;
    private final int pe;
    // Keeps the fragments of different threads' messages apart. Progress context never takes it.
    private final ReentrantLock turn = new ReentrantLock();
    private final CreditWindow credit;
    private final AtomicReference<@Nullable Status> answer = new AtomicReference<>();
    private final AtomicReference<@Nullable Lap> lap = new AtomicReference<>();
    private long stalls;
    private volatile long stall;
    private volatile long abandonedStall;

    /** What the peer has received from this PE, what this PE has from the peer, and the peer's stall on this PE. */
    private record Status(long receivedThere, long receivedHere, long peerStall) {}

    /** A tracer that has come back, from the PE that waits for this one. */
    private record Lap(int lastPe, long length, long digest) {}

    /** Counts how often in a row something has been the same. */
    private static final class Streak {
        private @Nullable Object last;
        private int repeats;

        boolean isLongWith(Object now) {
            repeats = now.equals(last) ? repeats + 1 : 0;
            last = now;
            return repeats >= ROUNDS;
        }
    }

    Outbox(SendServices services, Inbox inbox, int pe) {
        this.services = services;
        this.limits = services.limits();
        this.inbox = inbox;
        this.closing = services.closing();
        this.pe = pe;
        this.credit = new CreditWindow(limits.messageBuffer());
    }

    void send(byte[] payload) {
        long cost = (long) payload.length + SendWire.OVERHEAD;
        turn.lock();
        try {
            while (!credit.tryTake(cost)) {
                awaitCredit(cost);
            }
            transmit(payload);
        } finally {
            turn.unlock();
        }
    }

    private void transmit(byte[] payload) {
        if (pe == services.job().myPe()) {
            inbox.add(pe, payload.clone());
            return;
        }
        MemorySegment bytes = MemorySegment.ofArray(payload);
        int maxPiece = services.network().endpoint(pe).maxPayload();
        int done = 0;
        do {
            int length = Math.min(maxPiece, payload.length - done);
            services.channel().send(pe, SendWire.MESSAGE, payload.length, done, 0, 0, bytes, done, length);
            done += length;
        } while (done < payload.length);
        services.progress().flush();
    }

    private void awaitCredit(long cost) {
        stall = ++stalls;
        try {
            Streak answers = new Streak();
            Streak laps = new Streak();
            for (Status now = probe(cost); now != null; now = probe(cost)) {
                if (answers.isLongWith(now) && now.peerStall != NO_STALL) {
                    services.channel().post(pe, SendWire.DEADLOCK, now.peerStall, 0, 0, 0);
                    services.progress().flush();
                    throw deadlock();
                }
                traceCycle(laps);
            }
        } finally {
            stall = NO_STALL;
        }
    }

    /** At most one returned tracer counts in each round, since a PE that was paused passes many on at once. */
    private void traceCycle(Streak laps) {
        int myPe = services.job().myPe();
        Lap back = lap.getAndSet(null);
        if (back != null && laps.isLongWith(back)) {
            throw deadlock("PE " + myPe + " waits in send for PE " + pe + " to receive, and so on round a cycle of "
                    + back.length() + " PEs, in which PE " + back.lastPe() + " waits for PE " + myPe);
        }
        if (pe > myPe) {
            services.channel().post(pe, SendWire.TRACER, myPe, pe, stalls, 1);
        }
    }

    /** Passes on a tracer that has come from a PE which waits for this one. */
    void passTracer(int source, long origin, long firstPe, long digest, long hops) {
        long mixed = ((digest + pe) * DIGEST_FACTOR + stall) * DIGEST_FACTOR + inbox.receivedFrom(source);
        services.channel().post(pe, SendWire.TRACER, origin, firstPe, mixed, hops + 1);
    }

    void onTracerBack(int source, long digest, long hops) {
        // Two PEs find their deadlock by probes, which makes both throw.
        if (hops > 2) {
            lap.set(new Lap(source, hops, digest * DIGEST_FACTOR + inbox.receivedFrom(source)));
        }
    }

    /** Spends one round asking for the peer's status. Returns null as soon as there is credit. */
    private @Nullable Status probe(long cost) {
        long roundNanos = limits.deadlockTimeout().toNanos() / ROUNDS;
        long start = System.nanoTime();
        answer.set(null);
        services.channel().send(pe, SendWire.PROBE, credit.returnsNeeded(cost), 0, 0, 0);
        for (long wait = Progress.START; ; wait = services.progress().idle(wait, this)) {
            // A peer's last credit arrives before the news that it is closing, or in its answer to this probe.
            Status status = answer.get();
            boolean deserted = status != null && closing.isClosing(pe);
            // Read the credit first. A peer that gives up sends DEADLOCK before any credit, and both must throw.
            boolean enough = credit.canTake(cost);
            if (abandonedStall == stalls) {
                throw deadlock();
            }
            if (enough) {
                return null;
            }
            if (deserted) {
                throw services.job()
                        .error("PE " + services.job().myPe() + " waits in send for PE " + pe + " to receive, but PE "
                                + pe + " has called close(). The message was not sent; every send needs a receive");
            }
            if (status != null && System.nanoTime() - start >= roundNanos) {
                return status;
            }
        }
    }

    private RuntimeException deadlock() {
        int myPe = services.job().myPe();
        return deadlock(
                pe == myPe
                        ? "PE " + myPe + " waits in send for itself to receive"
                        : "PE " + myPe + " and PE " + pe + " each wait in send for the other to receive");
    }

    private RuntimeException deadlock(String who) {
        return services.job()
                .error("deadlock: " + who + ". The message was not sent. Receive before sending more, or raise"
                        + " spml_ikrit_message_buffer (now " + limits.messageBuffer() + " bytes); if another thread"
                        + " receives later, raise spml_ikrit_deadlock_timeout");
    }

    /** Names the present stall, or is 0. */
    long stall() {
        return stall;
    }

    /** Takes a CREDIT, STATUS or DEADLOCK, and returns false if it cannot be true. */
    boolean onAnswer(int kind, long a, long b) {
        if (kind == SendWire.DEADLOCK) {
            if (a != NO_STALL && a == stall) {
                abandonedStall = a;
            }
            return true;
        }
        if (!credit.renew(a)) {
            return false;
        }
        if (kind == SendWire.STATUS) {
            answer.set(new Status(a, inbox.receivedFrom(pe), b));
        }
        return true;
    }

    @Override
    public String toString() {
        return "PE " + pe + " to receive earlier messages (spml_ikrit_message_buffer is full)";
    }
}
