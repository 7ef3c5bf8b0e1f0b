package org.jmca.shmem;

import static java.util.Objects.requireNonNull;

import org.jmca.core.mailbox.FixedWidthEngine;
import org.jmca.core.mailbox.TeamMailboxes;

/**
 * A mailbox whose items are a fixed number of longs, its width. It allocates nothing for an item. The rules are those of
 * {@link Mailbox}.
 *
 * {@snippet :
 * long[] counts = new long[1000];
 * try (LongMailbox mailbox = team.longMailbox(1, (_, _, item) -> counts[(int) item[0]]++)) {
 *     for (int key : keys) {
 *         mailbox.send(key / 1000, key % 1000);
 *     }
 *     mailbox.finish();
 * }
 * }
 */
public final class LongMailbox implements AutoCloseable {
    private final FixedWidthEngine engine;

    /** What a member does with its items. */
    @FunctionalInterface
    public interface Handler {
        /** Takes one item from the member of rank {@code source}. The array is reused for the next item. */
        void handle(LongMailbox mailbox, int source, long[] item);
    }

    LongMailbox(TeamMailboxes team, int width, Handler handler) {
        requireNonNull(handler, "handler");
        this.engine = team.fixedWidth(width, (source, item) -> handler.handle(this, source, item));
    }

    /** Does {@link #send(int, long[])} for a mailbox of width 1. */
    public void send(int rank, long a) {
        engine.send(rank, a);
    }

    /** Does {@link #send(int, long[])} for a mailbox of width 2. */
    public void send(int rank, long a, long b) {
        engine.send(rank, a, b);
    }

    /**
     * Sends a copy of the item, as {@link Mailbox#send} does.
     *
     * @throws IllegalArgumentException if its length is not the mailbox's width; nothing is sent
     */
    public void send(int rank, long[] item) {
        engine.send(rank, item);
    }

    /** See {@link Mailbox#poll}. */
    public void poll() {
        engine.poll();
    }

    /** See {@link Mailbox#finish}. */
    public void finish() {
        engine.finish();
    }

    /** See {@link Mailbox#close}. */
    @Override
    public void close() {
        engine.close();
    }

    /** Which mailbox this is, such as "mailbox 1 of the world". */
    @Override
    public String toString() {
        return engine.toString();
    }
}
