package org.jmca.btl.sm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jmca.component.Declined;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.KernelFile;
import org.jmca.spi.job.SharedMemory.Handle;

/** What PEs tell each other at start-up: who can open whose {@code /proc/PID/fd}, and where the inbox is. */
final class Cards {
    private static final String DOMAIN = "btl.sm.domain";
    private static final String INBOX = "btl.sm.inbox";

    private Cards() {}

    static void fill(Card card, Handle inbox) throws IOException, Declined {
        if (!inbox.isOffered()) {
            throw new Declined("/proc/" + inbox.pid() + "/fd does not show this process's files; mount /proc for its"
                    + " pid namespace");
        }
        // The kernel gives the directory to root when it bars the user's other processes.
        if (!owner("/proc/self/fd").equals(owner("/proc/self"))) {
            throw new Declined("other processes cannot open /proc/" + inbox.pid() + "/fd, because this one is not"
                    + " dumpable; use a java without setuid bit or file capabilities");
        }
        card.setTrait(DOMAIN, domain());
        card.setDetail(INBOX, inbox.pid() + " " + inbox.descriptor() + " " + inbox.token() + " " + inbox.size());
    }

    static boolean shareMemory(JobMap map, int pe, int other) {
        String domain = map.trait(pe, DOMAIN);
        return domain != null && map.hostOf(pe) == map.hostOf(other) && domain.equals(map.trait(other, DOMAIN));
    }

    /** Has the launcher asked on another thread, after which {@link #inboxOf} does not wait. */
    static CompletableFuture<?> fetch(JobMap map, int pe) {
        return map.detailAsync(pe, INBOX);
    }

    static Handle inboxOf(JobMap map, int pe) {
        String[] words = Objects.requireNonNull(map.detail(pe, INBOX)).split(" ", -1);
        return new Handle(
                Long.parseLong(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]), Long.parseLong(words[3]));
    }

    /** Equal for processes that the kernel lets open each other's descriptors, as ptrace(2) describes. */
    private static String domain() throws IOException {
        KernelFile status = KernelFile.read(Path.of("/proc/self/status"));
        return String.join(
                " ",
                KernelFile.read(Path.of("/proc/sys/kernel/random/boot_id")).text(),
                namespace("pid"),
                namespace("user"),
                status.field("Uid:"),
                status.field("Gid:"),
                status.field("CapPrm:"));
    }

    private static String namespace(String kind) throws IOException {
        return Files.readSymbolicLink(Path.of("/proc/self/ns", kind)).toString();
    }

    private static Object owner(String path) throws IOException {
        return Files.getAttribute(Path.of(path), "unix:uid");
    }
}
