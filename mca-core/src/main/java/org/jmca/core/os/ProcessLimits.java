package org.jmca.core.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.nio.file.Path;
import org.jmca.spi.job.KernelFile;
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

    private final Path proc;

    /** Reads {@code proc} under that root. */
    public ProcessLimits(Path root) {
        this.proc = root.resolve("proc");
    }

    /** How many more mappings JMCA may make. It may be negative. */
    public long freeMappings() throws IOException {
        // The list may be megabytes long, so it is not kept.
        try (var maps =
                new BufferedReader(new FileReader(proc.resolve("self/maps").toFile(), ISO_8859_1))) {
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
        return Long.parseLong(
                KernelFile.read(proc.resolve("sys/vm/max_map_count")).text());
    }

    private long maxDescriptors() throws IOException {
        String softAndHard = KernelFile.read(proc.resolve("self/limits")).field("Max open files");
        return softAndHard.isEmpty()
                ? Long.MAX_VALUE
                : Long.parseLong(softAndHard.split(" ", 2)[0]);
    }

    private long openDescriptors() throws IOException {
        File folder = proc.resolve("self/fd").toFile();
        String[] open = folder.list();
        if (open == null) {
            throw new IOException(folder.toString());
        }
        return open.length;
    }
}
