package org.jmca.core.profile;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jmca.spi.job.KernelFile;
import org.jspecify.annotations.Nullable;

/**
 * Asks Linux whether a platform thread has been woken and only lacks a core. The JVM shows such a thread as parked, on
 * a crowded host for milliseconds. It has no lock.
 */
final class RunQueue {
    private static final Path TASKS = Path.of("/proc/self/task");

    /** By the thread's id. */
    private final Map<Long, Task> tasks = new HashMap<>();

    private record Task(Thread thread, Path stat) {}

    /** False also where Linux does not tell. */
    boolean holds(Thread thread) {
        Task task = tasks.computeIfAbsent(thread.threadId(), _ -> taskOf(thread));
        if (task == null) {
            return false;
        }
        String stat = KernelFile.readOrEmpty(task.stat).text();
        return stat.startsWith(") R", stat.lastIndexOf(')'));
    }

    void forgetEnded() {
        tasks.values().removeIf(task -> !task.thread.isAlive());
    }

    /** Java gives no thread's number in Linux, but both give its processor time, to the nanosecond. */
    private static @Nullable Task taskOf(Thread thread) {
        long cpu = ThreadUsage.cpuNanos(thread);
        if (cpu <= 0) {
            return null;
        }
        for (String number : Objects.requireNonNullElse(TASKS.toFile().list(), new String[0])) {
            Path task = TASKS.resolve(number);
            if (KernelFile.readOrEmpty(task.resolve("schedstat")).text().startsWith(cpu + " ")) {
                return new Task(thread, task.resolve("stat"));
            }
        }
        return null;
    }
}
