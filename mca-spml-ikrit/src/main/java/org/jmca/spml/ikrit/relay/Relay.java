package org.jmca.spml.ikrit.relay;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jmca.spi.job.Progress;
import org.jmca.spi.protocol.CreditLedger;
import org.jmca.spi.protocol.PeerTable;
import org.jmca.spml.ikrit.rma.Elements;
import org.jmca.spml.ikrit.rma.RmaServices;
import org.jmca.spml.ikrit.rma.RmaTarget;
import org.jmca.spml.ikrit.rma.Wire;

/**
 * Passes other hosts' puts on to this host's PEs, in progress context: by a copy where the target is mapped, else as
 * messages. Markers take the same way, so they cannot overtake a put. What cannot leave at once is held, and counts
 * against its origin's credit.
 */
final class Relay implements Progress.Task {
    private final RmaServices services;
    private final RmaTarget target;
    private final PeerTable<CreditLedger> ledgers;
    private final PeerTable<ForwardQueue> queues;
    private final List<ForwardQueue> stalled = new ArrayList<>();
    private volatile boolean holding;

    Relay(RmaServices services, RmaTarget target) {
        this.services = services;
        this.target = target;
        this.ledgers = new PeerTable<>(services.job().nPes(), _ -> new CreditLedger(Relays.WINDOW));
        this.queues = new PeerTable<>(services.job().nPes(), ForwardQueue::new);
    }

    /** Takes a PUT, PUT_VALUE or MARK that an origin wants passed on to PE {@code to}. */
    void pass(int origin, int to, int kind, long b, long c, long d, MemorySegment buffer, long at, int length) {
        CreditLedger ledger = ledgers.get(origin);
        int cost = Wire.relayCost(length);
        boolean admitted = ledger.admits(cost);
        ledger.charge(cost);
        if (!admitted) {
            target.refuse(origin, to, Wire.NO_CREDIT);
            free(origin, cost);
        } else if (services.network().endpoint(to).isMapped()) {
            target.accept(origin, to, kind, b, c, d, buffer, at, length);
            free(origin, cost);
        } else {
            queues.get(to).forward(origin, kind, b, c, d, buffer, at, length);
        }
    }

    @Override
    public int run() {
        if (!holding) {
            return 0;
        }
        int sent = 0;
        for (int i = stalled.size() - 1; i >= 0; i--) {
            ForwardQueue waiting = stalled.get(i);
            sent += waiting.retry();
            if (waiting.queue.isEmpty()) {
                stalled.remove(i);
            }
        }
        holding = !stalled.isEmpty();
        return sent;
    }

    @Override
    public boolean pending() {
        return holding;
    }

    private void free(int origin, int cost) {
        CreditLedger ledger = ledgers.get(origin);
        ledger.free(cost);
        if (ledger.owed() >= Relays.MAX_PIECE) {
            services.channel().post(origin, Wire.RELAY_CREDIT, ledger.report(), 0, 0, 0);
        }
    }

    private record Held(int origin, int cost, int kind, long b, long c, long d, MemorySegment payload) {}

    /** What waits for room on the way to one target. */
    private final class ForwardQueue {
        private final int pe;
        private final int maxPiece;
        private final Queue<Held> queue = new ArrayDeque<>();

        ForwardQueue(int pe) {
            this.pe = pe;
            this.maxPiece = services.network().endpoint(pe).maxPayload();
        }

        /** Sends a message on. The second hop may carry less than the first, so a put is cut anew. */
        void forward(int origin, int kind, long b, long c, long d, MemorySegment buffer, long at, int length) {
            int fault = target.check(kind, b, c, d, length);
            if (fault != Wire.NO_FAULT) {
                // The target tells the origin, so that the answer to a later marker cannot overtake the refusal.
                sendOrHold(origin, Wire.relayCost(length), Wire.REFUSED, fault, 0, 0, buffer, at, 0);
                return;
            }
            if (kind != Wire.PUT) {
                sendOrHold(origin, Wire.relayCost(0), kind, b, c, d, buffer, at, 0);
                return;
            }
            int width = Wire.width(d);
            for (int done = 0; done < length; done += maxPiece) {
                int piece = Math.min(maxPiece, length - done);
                int cost = done == 0 ? Wire.relayCost(piece) : piece;
                long location = Wire.advance(b, c, width, done);
                sendOrHold(origin, cost, kind, location, c, Wire.shape(width, piece), buffer, at + done, piece);
            }
        }

        private void sendOrHold(
                int origin, int cost, int kind, long b, long c, long d, MemorySegment data, long at, int length) {
            if (queue.isEmpty()) {
                if (trySend(origin, kind, b, c, d, data, at, length)) {
                    free(origin, cost);
                    return;
                }
                stalled.add(this);
                holding = true;
            }
            MemorySegment copy = Elements.allocate(length);
            MemorySegment.copy(data, at, copy, 0, length);
            queue.add(new Held(origin, cost, kind, b, c, d, copy));
        }

        int retry() {
            int sent = 0;
            for (Held next = queue.peek(); next != null; next = queue.peek()) {
                int length = (int) next.payload.byteSize();
                if (!trySend(next.origin, next.kind, next.b, next.c, next.d, next.payload, 0, length)) {
                    break;
                }
                queue.remove();
                free(next.origin, next.cost);
                sent++;
            }
            return sent;
        }

        private boolean trySend(int origin, int kind, long b, long c, long d, MemorySegment data, long at, int length) {
            return services.channel().trySend(pe, kind + Wire.FROM_RELAY, origin, b, c, d, data, at, length);
        }
    }
}
