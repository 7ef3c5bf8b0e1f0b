package org.jmca.core.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The kernel's limits on this process's mappings and file descriptors. A JVM that reaches the first crashes, so JMCA
 * refuses what would come close. Each check reads {@code /proc}, in time that grows with what is in use.
 */
public final class ProcessLimits {
    /** Left for the JVM, whose threads, code cache and heap take mappings at any time. */
    private static final int SPARE_MAPPINGS = 2048;

    /** Left for the application's files, and for connections that have not been made yet. */
    private static final int SPARE_DESCRIPTORS = 32;

    private static final String OPEN_FILES = "Max open files";

    private final Path proc;

    /** Reads {@code proc} under that root. */
    public ProcessLimits(Path root) {
        this.proc = root.resolve("proc");
    }

    /** How many more mappings JMCA may make. It may be negative. */
    public long freeMappings() throws IOException {
        try (BufferedReader maps = open("self/maps")) {
            long free = maxMappings() - SPARE_MAPPINGS;
            while (maps.readLine() != null) {
                free--;
            }
            return free;
        }
    }

    /**
     * Says which limit that many more mappings and descriptors would pass, and how to raise it.
     *
     * @return the rest of a sentence whose subject is this PE, or null if there is room
     */
    public @Nullable String objection(long mappings, int descriptors) {
        try {
            String descriptorObjection = descriptorObjection(descriptors);
            if (descriptorObjection != null) {
                return descriptorObjection;
            }
            if (mappings > freeMappings()) {
                return "is running out of memory mappings (vm.max_map_count is " + maxMappings()
                        + "); raise that limit with sysctl";
            }
            return null;
        } catch (IOException e) {
            return unreadable(e);
        }
    }

    /** The part of {@link #objection} that is quick however many mappings there are. */
    public @Nullable String descriptorObjection(int descriptors) {
        try {
            long maxDescriptors = maxDescriptors();
            return openDescriptors() + descriptors > maxDescriptors - SPARE_DESCRIPTORS
                    ? "is running out of file descriptors (ulimit -n is " + maxDescriptors + "); raise that limit"
                    : null;
        } catch (IOException e) {
            return unreadable(e);
        }
    }

    private static String unreadable(IOException e) {
        return "cannot read " + e.getMessage() + "; if it has too many open files, raise ulimit -n";
    }

    private long maxMappings() throws IOException {
        return Long.parseLong(lines("sys/vm/max_map_count").getFirst());
    }

    private long maxDescriptors() throws IOException {
        for (String line : lines("self/limits")) {
            if (line.startsWith(OPEN_FILES)) {
                String softAndHard = line.substring(OPEN_FILES.length()).strip();
                return Long.parseLong(softAndHard.substring(0, softAndHard.indexOf(' ')));
            }
        }
        return Long.MAX_VALUE;
    }

    private long openDescriptors() throws IOException {
        File folder = proc.resolve("self/fd").toFile();
        String[] open = folder.list();
        if (open == null) {
            throw new IOException(folder.toString());
        }
        return open.length;
    }

    private List<String> lines(String file) throws IOException {
        try (BufferedReader in = open(file)) {
            return in.lines().toList();
        }
    }

    /** A stream, unlike a channel, works on an interrupted thread. */
    private BufferedReader open(String file) throws IOException {
        return new BufferedReader(new FileReader(proc.resolve(file).toFile(), ISO_8859_1));
    }
}
