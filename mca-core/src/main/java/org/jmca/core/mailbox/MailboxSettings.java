package org.jmca.core.mailbox;

import java.time.Duration;
import org.jmca.component.Registrar;

/**
 * The parameters of all mailboxes.
 *
 * @param batchSize in bytes, or 0 to choose it by the size of the team
 * @param directLimit the size of the largest team that needs no relays
 * @param reportAfter how long a wait lasts before it asks for an {@link AbsenceNote}
 */
public record MailboxSettings(long batchSize, int directLimit, Duration reportAfter) {
    /** How many full batches may be on their way to one neighbour, or wait there. */
    static final int WINDOW_BATCHES = 4;

    private static final long LONGEST_PROBE_NANOS = 500_000_000;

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
        Duration reportAfter = registrar
                .duration("report_after", Duration.ofSeconds(10), Duration.ofMillis(10), Duration.ofDays(1))
                .level(4)
                .declare("How long a mailbox's send or finish waits for a member that waits for something else,"
                        + " before a note says so.");
        return new MailboxSettings(batchSize, directLimit, reportAfter);
    }

    /** The time between the probes of a long wait. */
    long probeNanos() {
        return Math.min(LONGEST_PROBE_NANOS, reportAfter.toNanos() / 4);
    }

    /** Long batches save system calls, and let a PE run on while a neighbour has lost its core. */
    int batchWords(Routing routing) {
        long bytes = batchSize > 0 ? batchSize : Math.clamp((1 << 20) / routing.outboxes(), 32 << 10, 256 << 10);
        return (int) (bytes / Long.BYTES);
    }
}
