package org.jmca.core.wireup;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jmca.component.Framework;
import org.jmca.component.Registrar;
import org.jmca.component.select.Selector;
import org.jmca.core.mailbox.MailboxSettings;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.pmi.Launcher;
import org.jmca.spi.pml.Messages;
import org.jmca.spi.sbgp.Subgrouper;
import org.jmca.spi.spml.Transfers;

/** The parameters that belong to no component. */
public record CoreSettings(
        long maxHeapSize,
        boolean hugePages,
        int inlineSize,
        long messageBuffer,
        Duration deadlockTimeout,
        Duration closePatience,
        String profileFolder,
        MailboxSettings mailboxes) {
    /** The frameworks that core composes, lowest first. */
    public static final List<Framework<?>> FRAMEWORKS = List.of(
            Launcher.FRAMEWORK,
            Subgrouper.FRAMEWORK,
            Transport.FRAMEWORK,
            Atomics.FRAMEWORK,
            Messages.FRAMEWORK,
            Transfers.FRAMEWORK,
            Collectives.FRAMEWORK);

    private static final long TEBIBYTE = 1L << 40;
    private static final Duration SHORTEST_WAIT = Duration.ofMillis(10);
    private static final Duration LONGEST_WAIT = Duration.ofDays(1);

    /** Whether it is one of {@link #FRAMEWORKS}, and not a plugin's. */
    public static boolean isOwn(Framework<?> framework) {
        for (Framework<?> own : FRAMEWORKS) {
            if (own.name().equals(framework.name())) {
                return true;
            }
        }
        return false;
    }

    public static CoreSettings declare(Selector selector) {
        Registrar heap = selector.registrar("memheap");
        long maxHeapSize = heap.size("max_size", TEBIBYTE, 0, 1024 * TEBIBYTE)
                .level(1)
                .jobWide()
                .declare("The most bytes that one PE's symmetric arrays may add up to. The heap grows as needed.");
        boolean hugePages = heap.flag("huge_pages", true)
                .level(4)
                .declare("Whether large symmetric arrays get 2 MiB pages, where the kernel has them (Linux 6.1 on).");
        long inlineSize = selector.registrar("coll")
                .size("inline_size", Envelope.MAX_PAYLOAD, 0, Envelope.MAX_PAYLOAD)
                .level(6)
                .jobWide()
                .declare("Collectives on spans of up to this many bytes in all travel inside their opening exchange.");
        Registrar messages = selector.registrar("pml");
        long messageBuffer = messages.size("buffer", 4 << 20, 1024, 1 << 30)
                .jobWide()
                .declare("How many bytes of one PE's messages, over all teams, may wait at another before Team.send"
                        + " waits for a receive. A message counts as at least 64 bytes.");
        Duration deadlockTimeout = messages.duration(
                        "deadlock_timeout", Duration.ofSeconds(2), SHORTEST_WAIT, LONGEST_WAIT)
                .level(4)
                .declare("How long Team.send waits before it looks for PEs that wait in send for each other.");
        Duration closePatience = selector.registrar("close")
                .duration("report_after", Duration.ofSeconds(10), SHORTEST_WAIT, LONGEST_WAIT)
                .level(4)
                .declare("How long a PE waits in close, while all others wait too, before it reports what for.");
        String profileFolder = selector.registrar("profile")
                .text("dir", "")
                .map(name -> Path.of(name).toString())
                .level(1)
                .declare("The folder in which each PE records where its time goes, for mca report. Empty for none.");
        return new CoreSettings(
                maxHeapSize,
                hugePages,
                (int) inlineSize,
                messageBuffer,
                deadlockTimeout,
                closePatience,
                profileFolder,
                MailboxSettings.declare(selector.registrar("mailbox")));
    }
}
