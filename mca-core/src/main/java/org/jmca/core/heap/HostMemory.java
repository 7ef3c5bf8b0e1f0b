package org.jmca.core.heap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** How much more memory this process can take. A memfd has no limit of its own: past this, the OOM killer comes. */
public final class HostMemory {
    /** Left for the JVMs' own heaps and for everything else. */
    private static final long MARGIN = 64L << 20;

    private static final long UNLIMITED = Long.MAX_VALUE;

    private final Path root;

    /** Reads {@code proc} and {@code sys} under that root. */
    public HostMemory(Path root) {
        this.root = root;
    }

    /** The bytes that the host and every cgroup above this process can still give. */
    public long available() {
        long kibibytes = field(root.resolve("proc/meminfo"), "MemAvailable:", UNLIMITED / 1024);
        long least = kibibytes * 1024;
        for (String line : lines(root.resolve("proc/self/cgroup"))) {
            String[] parts = line.split(":", 3);
            if (parts[1].isEmpty()) {
                least = Math.min(least, room("", parts[2], "memory.max", "memory.current", "inactive_file "));
            } else if (List.of(parts[1].split(",", -1)).contains("memory")) {
                least = Math.min(
                        least,
                        room(
                                "memory",
                                parts[2],
                                "memory.limit_in_bytes",
                                "memory.usage_in_bytes",
                                "total_inactive_file "));
            }
        }
        return Math.max(0, least - MARGIN);
    }

    private long room(String controller, String group, String limitFile, String usageFile, String reclaimable) {
        Path top = root.resolve("sys/fs/cgroup").resolve(controller);
        long least = UNLIMITED;
        for (Path at = top.resolve(group.substring(1)); at != null && at.startsWith(top); at = at.getParent()) {
            long limit = field(at.resolve(limitFile), "", UNLIMITED);
            if (limit != UNLIMITED) {
                long used = field(at.resolve(usageFile), "", 0) - field(at.resolve("memory.stat"), reclaimable, 0);
                least = Math.min(least, limit - Math.max(0, used));
            }
        }
        return least;
    }

    /** The number after a line's label. A file that is absent, or says "max", sets no limit. */
    private static long field(Path file, String label, long otherwise) {
        for (String line : lines(file)) {
            if (line.startsWith(label)) {
                String number = line.substring(label.length()).replace("kB", "").strip();
                return number.equals("max") ? otherwise : Long.parseLong(number);
            }
        }
        return otherwise;
    }

    private static List<String> lines(Path file) {
        try {
            return Files.isReadable(file) ? Files.readAllLines(file) : List.of();
        } catch (IOException e) {
            return List.of();
        }
    }
}
