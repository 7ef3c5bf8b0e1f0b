package org.jmca.core.mailbox;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.jmca.spi.protocol.PeerTable;
import org.jspecify.annotations.Nullable;

/** One mailbox's outboxes, each made on first use. All but {@link #onCredit} is for the mailbox's thread. */
final class Outboxes {
    /** For each target, the outbox of its next hop, once it has been looked up. */
    final @Nullable Outbox[] byTarget;

    private final Wire wire;
    private final Routing routing;
    private final Inbox inbox;
    private final PeerTable<Outbox> byNeighbour;
    private final List<Outbox> all = new ArrayList<>();

    Outboxes(Wire wire, Routing routing, BatchPool pool, Inbox inbox) {
        this.wire = wire;
        this.routing = routing;
        this.inbox = inbox;
        this.byTarget = new Outbox[routing.size()];
        this.byNeighbour = new PeerTable<>(routing.size(), neighbour -> {
            all.add(new Outbox(neighbour, !routing.isDirect(wire.myRank, neighbour), pool));
            return all.getLast();
        });
    }

    Outbox towards(int target) {
        Outbox outbox = byTarget[target];
        if (outbox == null) {
            outbox = byNeighbour.get(routing.nextHop(wire.myRank, target));
            byTarget[target] = outbox;
        }
        return outbox;
    }

    /** For progress context. */
    void onCredit(int neighbour, long total) {
        Outbox outbox = byNeighbour.find(neighbour);
        if (outbox == null || !outbox.window.renew(total)) {
            throw new IllegalArgumentException("it returns credit for items that were never sent");
        }
    }

    /** Sends the sealed batches that there is room for, and returns whether anything went. */
    boolean ship() {
        boolean shipped = false;
        for (int i = 0; i < all.size(); i++) {
            shipped |= all.get(i).ship(wire, inbox);
        }
        return shipped;
    }

    /** Does {@link #ship}, with the batches that are not full too. */
    boolean flush(int round) {
        boolean shipped = ship();
        for (int i = 0; i < all.size(); i++) {
            all.get(i).flush(round);
        }
        return ship() || shipped;
    }

    /** Whether no batch waits for its last hop. Relaying only then keeps a relay's memory bounded. */
    boolean haveRoomToRelay() {
        for (int i = 0; i < all.size(); i++) {
            if (!all.get(i).toRelay && all.get(i).isBacklogged()) {
                return false;
            }
        }
        return true;
    }

    /** Whether a batch that has its credit is still here. */
    boolean waitForTransport() {
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).isBacklogged() && !all.get(i).lacksCredit()) {
                return true;
            }
        }
        return false;
    }

    boolean areEmpty() {
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).length > 0 || all.get(i).isBacklogged()) {
                return false;
            }
        }
        return true;
    }

    /** All words that have ever been written, those still here too. */
    long writtenWords() {
        long total = 0;
        for (int i = 0; i < all.size(); i++) {
            total += all.get(i).sealedWords() + all.get(i).length;
        }
        return total;
    }

    /** Visits the neighbours that have no room. */
    void forEachBlocked(IntConsumer action) {
        for (Outbox outbox : all) {
            if (outbox.isBacklogged() || !outbox.window.canTake(1)) {
                action.accept(outbox.neighbour);
            }
        }
    }
}
