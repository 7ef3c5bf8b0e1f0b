package org.jmca.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Finds what a job has left behind, by comparing the process with how it was when this was made. */
final class Leaks {
    private static final String SHARED_MEMORY = "/memfd:jmca-";
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final long PAUSE_NANOS = 1_000_000;
    private static final int MOST_SHOWN = 10;

    /** These serve the whole process, in the group of whoever needs them first. A future's timeout needs the last. */
    private static final List<String> PROCESS_THREADS = List.of("JNA Cleaner", "JFR ", "ForkJoinPool.commonPool-");

    private final Set<String> before;

    Leaks() {
        try {
            SocketChannel.open().close(); // The JDK opens a socket for good when the first one is used.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        before = resources();
    }

    /** Describes each leak. Threads that are just ending get a moment to do so. */
    List<String> since(ThreadGroup threads) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        List<String> leaks = find(threads);
        while (!leaks.isEmpty() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(PAUSE_NANOS);
            leaks = find(threads);
        }
        return leaks.stream().limit(MOST_SHOWN).toList();
    }

    private List<String> find(ThreadGroup group) {
        List<String> leaks = new ArrayList<>();
        Thread[] threads = new Thread[MOST_SHOWN];
        for (int i = 0, count = group.enumerate(threads); i < count; i++) {
            String name = threads[i].getName();
            if (PROCESS_THREADS.stream().noneMatch(name::startsWith)) {
                leaks.add("the thread \"" + name + "\"");
            }
        }
        resources().stream().filter(resource -> !before.contains(resource)).forEach(leaks::add);
        return leaks;
    }

    private static Set<String> resources() {
        Set<String> found = new TreeSet<>();
        try (Stream<String> maps = Files.lines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1);
                DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            maps.filter(line -> line.contains(SHARED_MEMORY))
                    .forEach(line -> found.add("a mapping of " + line.substring(line.indexOf(SHARED_MEMORY))));
            for (Path descriptor : descriptors) {
                String target = targetOf(descriptor);
                // Files are left out: class loaders open jars whenever they need them.
                if (target.startsWith(SHARED_MEMORY) || target.startsWith("socket:") || target.startsWith("anon_")) {
                    found.add("file descriptor " + descriptor.getFileName() + ", " + target);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found;
    }

    private static String targetOf(Path descriptor) throws IOException {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (NoSuchFileException closedMeanwhile) {
            return "";
        }
    }
}
