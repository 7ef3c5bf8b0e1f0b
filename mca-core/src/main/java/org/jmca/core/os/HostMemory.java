package org.jmca.core.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jmca.spi.job.KernelFile;

/** How much more memory this process can take. A memfd has no limit of its own: past this, the OOM killer comes. */
public final class HostMemory {
    /** Left for the JVMs' own heaps and for everything else. */
    private static final long MARGIN = 64L << 20;

    /** Version 1 shows no limit as a number just below the largest long. */
    private static final long UNLIMITED = 1L << 62;

    /** The files of cgroups of version 2 and of version 1. */
    private static final List<Names> VERSIONS = List.of(
            new Names("memory.max", "memory.current", "inactive_file ", "active_file "),
            new Names("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file ", "total_active_file "));

    private final Path root;

    /**
     * The bytes that the host or a cgroup can still give to all of its processes together.
     *
     * @param id {@link #HOST}, or what every process of this machine calls the cgroup
     */
    public record Room(String id, long bytes) {
        public static final String HOST = "host";
    }

    private record Names(String limit, String usage, String inactiveFile, String activeFile) {}

    /** Reads {@code proc} and {@code sys} under that root. */
    public HostMemory(Path root) {
        this.root = root;
    }

    /** What the host can still give, and then each cgroup above this process that has a limit. */
    public List<Room> rooms() {
        long kibibytes = field(root.resolve("proc/meminfo"), "MemAvailable:", UNLIMITED / 1024);
        List<Room> rooms = new ArrayList<>();
        rooms.add(new Room(Room.HOST, lessMargin(kibibytes * 1024)));
        rooms.addAll(cgroups());
        return rooms;
    }

    /** What each cgroup above this process can still give, if it has a limit. */
    public List<Room> cgroups() {
        List<Room> rooms = new ArrayList<>();
        for (Path group : Cgroups.above(root, "memory")) {
            for (Names names : VERSIONS) {
                long limit = field(group.resolve(names.limit), "", UNLIMITED);
                if (limit < UNLIMITED) {
                    rooms.add(new Room(idOf(group), lessMargin(limit - used(group, names))));
                }
            }
        }
        return rooms;
    }

    private static long used(Path group, Names names) {
        // The kernel reclaims both lists of the file cache before it kills. Shared memory is on neither.
        Path statistics = group.resolve("memory.stat");
        long cache = field(statistics, names.inactiveFile, 0) + field(statistics, names.activeFile, 0);
        return Math.max(0, field(group.resolve(names.usage), "", 0) - cache);
    }

    /** A container sees its cgroup under another path, but with the same inode. */
    private static String idOf(Path cgroup) {
        try {
            return Files.getAttribute(cgroup, "unix:ino").toString();
        } catch (IOException removed) {
            return cgroup.toString();
        }
    }

    private static long lessMargin(long bytes) {
        return Math.max(0, bytes - MARGIN);
    }

    /** The number after a line's label. A file that is absent, or says "max", sets no limit. */
    private static long field(Path file, String label, long otherwise) {
        String number =
                KernelFile.readOrEmpty(file).field(label).replace("kB", "").strip();
        return number.isEmpty() || number.equals("max") ? otherwise : Long.parseLong(number);
    }
}
