package org.jmca.core.mailbox;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jmca.spi.btl.Landing;
import org.jmca.spi.protocol.CreditLedger;
import org.jmca.spi.protocol.PeerTable;
import org.jspecify.annotations.Nullable;

/**
 * The batches that have arrived for one mailbox. Progress context adds them, and the mailbox's thread takes them. The
 * monitor guards the two queues.
 *
 * <p>Batches to relay have a queue of their own, since they may have to wait for room. Those to handle never wait, so
 * every wait for credit ends.
 */
final class Inbox {
    private final Wire wire;
    private final Routing routing;
    private final BatchPool pool;
    private final PeerTable<Neighbour> neighbours;
    private final ArrayDeque<Batch> toHandle = new ArrayDeque<>();
    private final ArrayDeque<Batch> toRelay = new ArrayDeque<>();

    // These two belong to the mailbox's thread.
    private final ArrayDeque<Neighbour> owedCredit = new ArrayDeque<>();
    private long consumedWords;

    private static final class Neighbour {
        final int rank;

        /** For the mailbox's thread. */
        final CreditLedger ledger;

        /** For progress context: the batch whose pieces are coming. */
        @Nullable
        Batch arriving;

        /** Its latest batch, while that is in a queue. */
        @Nullable
        Batch queued;

        Neighbour(int rank, long window) {
            this.rank = rank;
            this.ledger = new CreditLedger(window);
        }
    }

    Inbox(Wire wire, Routing routing, BatchPool pool) {
        this.wire = wire;
        this.routing = routing;
        this.pool = pool;
        this.neighbours = new PeerTable<>(routing.size(), rank -> {
            pool.addLink();
            return new Neighbour(rank, (long) MailboxSettings.WINDOW_BATCHES * pool.capacity);
        });
    }

    /** Names the place of a piece that begins at that word of its batch. */
    boolean landing(int from, int batchWords, int at, Landing place) {
        return place.at(arriving(neighbours.get(from), batchWords).memory, (long) at * Long.BYTES);
    }

    /** Takes a piece, and returns whether it has completed its batch. */
    boolean onPiece(int from, int round, int batchWords, int at, MemorySegment buffer, long offset, int bytes) {
        Neighbour neighbour = neighbours.get(from);
        Batch batch = arriving(neighbour, batchWords);
        if (!buffer.equals(batch.memory)) {
            MemorySegment.copy(buffer, offset, batch.memory, (long) at * Long.BYTES, bytes);
        }
        if (at + bytes / Long.BYTES < batchWords) {
            return false;
        }
        neighbour.arriving = null;
        batch.length = batchWords;
        batch.round = round;
        batch.from = from;
        add(neighbour, batch);
        return true;
    }

    /** Takes a batch from this member's own outbox, without a copy and without credit. */
    synchronized void addOwn(Batch batch) {
        batch.from = wire.myRank;
        toHandle.add(batch);
    }

    synchronized int countToHandle() {
        return toHandle.size();
    }

    synchronized int countToRelay() {
        return toRelay.size();
    }

    synchronized @Nullable Batch nextToHandle(int round) {
        return next(toHandle, round);
    }

    synchronized @Nullable Batch nextToRelay(int round) {
        return next(toRelay, round);
    }

    /** Takes back a batch that has been handled or relayed. Credit goes back once it is worth a full batch. */
    void consumed(Batch batch) {
        consumedWords += batch.length;
        if (batch.from != wire.myRank) {
            Neighbour neighbour = neighbours.get(batch.from);
            boolean wasDue = neighbour.ledger.owed() >= pool.capacity;
            neighbour.ledger.free(batch.length);
            if (!wasDue && neighbour.ledger.owed() >= pool.capacity) {
                owedCredit.add(neighbour);
            }
        }
        pool.recycle(batch);
    }

    /** Sends the credit that is due, as far as the transports have room. */
    void returnCredit() {
        for (int turns = owedCredit.size(); turns > 0; turns--) {
            Neighbour neighbour = owedCredit.remove();
            if (wire.trySendCredit(neighbour.rank, neighbour.ledger.freed())) {
                var _ = neighbour.ledger.report();
            } else {
                owedCredit.add(neighbour);
            }
        }
    }

    boolean owesCredit() {
        return !owedCredit.isEmpty();
    }

    long consumedWords() {
        return consumedWords;
    }

    private Batch arriving(Neighbour neighbour, int batchWords) {
        Batch batch = neighbour.arriving;
        if (batch == null) {
            batch = pool.take(batchWords);
            neighbour.arriving = batch;
        }
        return batch;
    }

    /** Short batches are joined, since credit counts words, and each would otherwise hold a whole array. */
    private synchronized void add(Neighbour neighbour, Batch batch) {
        if (neighbour.queued != null && neighbour.queued.tryAppend(batch)) {
            pool.recycle(batch);
        } else {
            neighbour.queued = batch;
            (routing.isDirect(neighbour.rank, wire.myRank) ? toHandle : toRelay).add(batch);
        }
    }

    /** A batch of the next round hides none of this one: when it was sent, all of those had been handled. */
    @SuppressWarnings("ReferenceEquality")
    private @Nullable Batch next(ArrayDeque<Batch> queue, int round) {
        Batch batch = queue.peek();
        if (batch == null || batch.round != round) {
            return null;
        }
        Neighbour neighbour = neighbours.find(batch.from);
        if (neighbour != null && neighbour.queued == batch) {
            neighbour.queued = null;
        }
        return queue.remove();
    }
}
