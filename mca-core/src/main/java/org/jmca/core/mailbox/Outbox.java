package org.jmca.core.mailbox;

import java.util.ArrayDeque;
import org.jmca.spi.protocol.CreditWindow;

/**
 * The records for one neighbour: an open batch that takes more, and sealed ones that wait for room. All but its window
 * belongs to the mailbox's thread.
 */
final class Outbox {
    final int neighbour;
    final boolean toRelay;

    /** In words. A batch may leave while any credit is left, so one of any length does. */
    final CreditWindow window;

    /** The open batch's array, and how much of it is filled. Senders write records here themselves. */
    long[] words;

    int length;

    private final BatchPool pool;
    private final ArrayDeque<Batch> sealed = new ArrayDeque<>();
    private Batch open;
    private long sealedWords;
    private long shippedWords;

    /** Whether the oldest sealed batch has its credit, and how many of its words the transport has taken. */
    private boolean paid;

    private int taken;

    Outbox(int neighbour, boolean toRelay, BatchPool pool) {
        this.neighbour = neighbour;
        this.toRelay = toRelay;
        this.pool = pool;
        this.window = new CreditWindow((long) MailboxSettings.WINDOW_BATCHES * pool.capacity);
        this.open = pool.take(0);
        this.words = open.words;
        pool.addLink();
    }

    Batch open() {
        return open;
    }

    /** Seals the open batch unless it has room for a record of that length. Returns whether it did. */
    boolean makeRoom(int recordWords, int round) {
        if (recordWords <= words.length - length) {
            return false;
        }
        replaceOpen(recordWords, round);
        return true;
    }

    /** Copies a record in, and seals the batch if that fills it. */
    void add(long[] source, int at, int recordWords, int round) {
        boolean _ = makeRoom(recordWords, round);
        System.arraycopy(source, at, words, length, recordWords);
        length += recordWords;
        boolean _ = makeRoom(1, round);
    }

    /** Seals the open batch if it can leave at once. If it cannot, it may as well go on filling. */
    void flush(int round) {
        if (length > 0 && sealed.isEmpty() && window.canTake(1)) {
            replaceOpen(0, round);
        }
    }

    /** Sends the sealed batches that there is room for, and returns whether anything went. */
    boolean ship(Wire wire, Inbox own) {
        long before = shippedWords;
        for (Batch batch; (batch = sealed.peek()) != null; sealed.remove()) {
            if (neighbour == wire.myRank) {
                shippedWords += batch.length;
                wire.count(neighbour, batch.length);
                own.addOwn(batch);
            } else if (trySend(wire, batch)) {
                pool.recycle(batch);
            } else {
                break;
            }
        }
        return shippedWords != before;
    }

    boolean isBacklogged() {
        return shippedWords < sealedWords;
    }

    /** Whether its batches can leave only once the neighbour has handled or relayed earlier ones. */
    boolean lacksCredit() {
        return !paid && !window.canTake(1);
    }

    long sealedWords() {
        return sealedWords;
    }

    long shippedWords() {
        return shippedWords;
    }

    private boolean trySend(Wire wire, Batch batch) {
        if (!paid) {
            if (!window.canTake(1)) {
                return false;
            }
            window.charge(batch.length);
            paid = true;
        }
        int end = wire.trySend(neighbour, batch, taken);
        shippedWords += end - taken;
        if (end < batch.length) {
            taken = end;
            return false;
        }
        taken = 0;
        paid = false;
        return true;
    }

    private void replaceOpen(int recordWords, int round) {
        Batch next = pool.take(recordWords);
        if (length == 0) {
            pool.recycle(open);
        } else {
            open.length = length;
            open.round = round;
            sealed.add(open);
            sealedWords += length;
        }
        open = next;
        words = next.words;
        length = 0;
    }
}
