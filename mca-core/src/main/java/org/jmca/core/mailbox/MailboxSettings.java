package org.jmca.core.mailbox;

import org.jmca.component.Registrar;

/**
 * The parameters of all mailboxes.
 *
 * @param directLimit the size of the largest team that needs no relays
 */
public record MailboxSettings(int batchWords, int directLimit) {
    /** How many full batches may be on their way to one neighbour, or wait there. */
    static final int WINDOW_BATCHES = 4;

    public static MailboxSettings declare(Registrar registrar) {
        long batchSize = registrar
                .size("batch_size", 64 << 10, 64, 16 << 20)
                .level(4)
                .jobWide()
                .declare("How many bytes of items a mailbox collects for one PE before it sends them. A sender waits"
                        + " once " + WINDOW_BATCHES + " times as much is unhandled there.");
        int directLimit = registrar
                .integer("direct_limit", 32, 1, Integer.MAX_VALUE)
                .level(4)
                .jobWide()
                .declare("In a team of more members than this, items go through an intermediate PE, so that buffers"
                        + " and connections grow with the square root of the team's size.");
        return new MailboxSettings((int) (batchSize / Long.BYTES), directLimit);
    }
}
