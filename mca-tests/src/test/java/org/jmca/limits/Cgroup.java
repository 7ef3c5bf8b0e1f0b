package org.jmca.limits;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.testng.SkipException;

/** A new cgroup with a memory limit. It is below this process's own, whose limits still hold and are not changed. */
record Cgroup(Path folder) implements AutoCloseable {
    /** Skips the test where none can be made. */
    static Cgroup withMemory(long bytes) throws IOException {
        Path own = null;
        String limitFile = "memory.max";
        for (String line : Files.readAllLines(Path.of("/proc/self/cgroup"))) {
            String[] parts = line.split(":", 3);
            if (List.of(parts[1].split(",", -1)).contains("memory")) {
                own = Path.of("/sys/fs/cgroup/memory", parts[2]);
                limitFile = "memory.limit_in_bytes";
            } else if (parts[1].isEmpty() && own == null) {
                own = Path.of("/sys/fs/cgroup", parts[2]);
            }
        }
        if (own == null) {
            throw new SkipException("this process is in no cgroup that can limit memory");
        }
        Path folder;
        try {
            folder = Files.createTempDirectory(own, "jmca-test-");
        } catch (IOException e) {
            throw new SkipException("cannot make a cgroup, which needs root or delegation: " + e);
        }
        try {
            Files.writeString(folder.resolve(limitFile), Long.toString(bytes), StandardOpenOption.WRITE);
        } catch (IOException e) {
            Files.delete(folder);
            throw new SkipException(own + " does not hand the memory controller down: " + e);
        }
        return new Cgroup(folder);
    }

    /** The words that run the command after them in this cgroup. */
    List<String> prefix() {
        return List.of("sh", "-c", "echo $$ >\"$0/cgroup.procs\" && exec \"$@\"", folder.toString());
    }

    /** The kernel refuses while a process is left, and a killed one takes a moment to go. */
    @Override
    public void close() throws IOException {
        long deadline = System.nanoTime() + Duration.ofSeconds(10).toNanos();
        while (!Files.readAllLines(folder.resolve("cgroup.procs")).isEmpty() && deadline - System.nanoTime() > 0) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
        Files.delete(folder);
    }
}
