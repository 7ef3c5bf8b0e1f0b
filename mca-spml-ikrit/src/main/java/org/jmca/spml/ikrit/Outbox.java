package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages to one PE, within the credit that its {@link Inbox} gives.
 *
 * <p>A sender without credit is <em>stalled</em>, and probes its peer at intervals. Two PEs that are stalled on each
 * other may still have other threads that receive, so it is a deadlock only when many answers in a row show that
 * neither has received anything. Counting answers rather than time keeps a paused process from looking stuck.
 */
final class Outbox {
    private static final int ROUNDS = 10;
    private static final long NO_STALL = 0;

    private final Services services;
    private final Settings settings;
    private final Inbox inbox;
    private final int pe;
    // Keeps the fragments of different threads' messages apart. Progress context never takes it.
    private final ReentrantLock turn = new ReentrantLock();
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong received = new AtomicLong();
    private final AtomicReference<@Nullable Status> answer = new AtomicReference<>();
    private long stalls;
    private volatile long stall;
    private volatile long abandonedStall;

    /** What the peer has received from this PE, what this PE has from the peer, and the peer's stall on this PE. */
    private record Status(long receivedThere, long receivedHere, long peerStall) {}

    Outbox(Services services, Settings settings, Inbox inbox, int pe) {
        this.services = services;
        this.settings = settings;
        this.inbox = inbox;
        this.pe = pe;
    }

    void send(byte[] payload) {
        long cost = (long) payload.length + Wire.OVERHEAD;
        turn.lock();
        try {
            // A message that is larger than the buffer goes once everything before it has been received.
            long needed = sent.get() + Math.min(0, cost - settings.messageBuffer());
            if (received.get() < needed) {
                awaitCredit(needed);
            }
            sent.addAndGet(cost);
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
            services.channel().send(pe, Wire.MESSAGE, payload.length, done, 0, 0, bytes, done, length);
            done += length;
        } while (done < payload.length);
        services.progress().flush();
    }

    private void awaitCredit(long needed) {
        stall = ++stalls;
        try {
            Status last = null;
            int unchanged = 0;
            for (Status now = probe(needed); now != null; now = probe(needed)) {
                unchanged = now.peerStall != NO_STALL && now.equals(last) ? unchanged + 1 : 0;
                if (unchanged == ROUNDS) {
                    services.channel().post(pe, Wire.DEADLOCK, now.peerStall, 0, 0, 0);
                    services.progress().flush();
                    throw deadlock();
                }
                last = now;
            }
        } finally {
            stall = NO_STALL;
        }
    }

    /** Spends one round asking for the peer's status. Returns null as soon as there is credit. */
    private @Nullable Status probe(long needed) {
        long roundNanos = settings.deadlockTimeout().toNanos() / ROUNDS;
        long start = System.nanoTime();
        answer.set(null);
        services.channel().send(pe, Wire.PROBE, needed, 0, 0, 0);
        for (long wait = Progress.START; ; wait = services.progress().idle(wait, this)) {
            // Read first: a peer that gives up says so before it starts to receive, and both must throw.
            boolean enough = received.get() >= needed;
            if (abandonedStall == stalls) {
                throw deadlock();
            }
            if (enough) {
                return null;
            }
            Status status = answer.get();
            if (status != null && System.nanoTime() - start >= roundNanos) {
                return status;
            }
        }
    }

    private RuntimeException deadlock() {
        int myPe = services.job().myPe();
        String who = pe == myPe
                ? "PE " + myPe + " waits in send for itself to receive"
                : "PE " + myPe + " and PE " + pe + " each wait in send for the other to receive";
        return services.job()
                .error("deadlock: " + who + ". The message was not sent. Receive before sending more, or raise"
                        + " spml_ikrit_message_buffer (now " + settings.messageBuffer() + " bytes)");
    }

    /** Names the present stall, or is 0. */
    long stall() {
        return stall;
    }

    /** Takes a CREDIT, STATUS or DEADLOCK, and returns false if it cannot be true. */
    boolean onAnswer(int kind, long a, long b) {
        if (kind == Wire.DEADLOCK) {
            if (a != NO_STALL && a == stall) {
                abandonedStall = a;
            }
            return true;
        }
        if (a < 0 || a > sent.get()) {
            return false;
        }
        received.accumulateAndGet(a, Math::max);
        if (kind == Wire.STATUS) {
            answer.set(new Status(a, inbox.receivedFrom(pe), b));
        }
        return true;
    }

    @Override
    public String toString() {
        return "PE " + pe + " to receive earlier messages (spml_ikrit_message_buffer is full)";
    }
}
