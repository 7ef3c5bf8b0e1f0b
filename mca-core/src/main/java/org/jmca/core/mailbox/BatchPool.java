package org.jmca.core.mailbox;

import java.util.ArrayDeque;

/** One mailbox's empty batches, for any context. The latest is reused first, since it is still in the cache. */
final class BatchPool {
    /** The words in a batch, unless it is made for one longer record. */
    final int capacity;

    private final ArrayDeque<Batch> spare = new ArrayDeque<>();

    /** Without a limit, one burst of handlers' sends would hold its memory until the mailbox closes. */
    private int mostSpare;

    BatchPool(int capacity) {
        this.capacity = capacity;
    }

    /** Keeps as many more batches as one direction of a link can have in use. */
    synchronized void addLink() {
        mostSpare += MailboxSettings.WINDOW_BATCHES + 2;
    }

    /** Returns an empty batch with room for that many words at least. */
    synchronized Batch take(int words) {
        Batch batch = words > capacity ? null : spare.pollLast();
        return batch != null ? batch : new Batch(Math.max(words, capacity));
    }

    synchronized void recycle(Batch batch) {
        if (batch.words.length == capacity && spare.size() < mostSpare) {
            batch.length = 0;
            spare.addLast(batch);
        }
    }
}
