package org.jmca.core.mailbox;

import org.jmca.component.Registrar;

/**
 * The parameters of all mailboxes.
 *
 * @param batchSize in bytes, or 0 to choose it by the size of the team
 * @param directLimit the size of the largest team that needs no relays
 */
public record MailboxSettings(long batchSize, int directLimit) {
    /** How many full batches may be on their way to one neighbour, or wait there. */
    static final int WINDOW_BATCHES = 4;

    public static MailboxSettings declare(Registrar registrar) {
        long batchSize = registrar
                .size("batch_size", 0, 0, 16 << 20)
                .level(4)
                .jobWide()
                .declare("How many bytes of items a mailbox collects for one PE before it sends them. A sender waits"
                        + " once " + WINDOW_BATCHES + " times as much is unhandled there. With 0 it is 1MiB divided by"
                        + " the number of PEs that a member sends to, but from 32KiB to 256KiB.");
        int directLimit = registrar
                .integer("direct_limit", 32, 1, Integer.MAX_VALUE)
                .level(4)
                .jobWide()
                .declare("In a team of more members than this, items go through an intermediate PE, so that buffers"
                        + " and connections grow with the square root of the team's size.");
        return new MailboxSettings(batchSize, directLimit);
    }

    /** Long batches save system calls, and let a PE run on while a neighbour has lost its core. */
    int batchWords(Routing routing) {
        long bytes = batchSize > 0 ? batchSize : Math.clamp((1 << 20) / routing.outboxes(), 32 << 10, 256 << 10);
        return (int) (bytes / Long.BYTES);
    }
}
