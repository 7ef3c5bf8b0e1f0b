package org.jmca.core.profile;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jmca.spi.job.KernelFile;

/**
 * Asks Linux whether a platform thread has been woken and only lacks a core. The JVM shows such a thread as parked, on
 * a crowded host for milliseconds. It has no lock.
 */
final class RunQueue {
    private static final Path TASKS = Path.of("/proc/self/task");

    /** By the thread's id. */
    private final Map<Long, Task> tasks = new HashMap<>();

    private record Task(Thread thread, Path folder) {}

    /** Where Linux does not tell, it finds only threads that run meanwhile. */
    boolean holdsAny(List<Thread> threads) {
        if (anyRanWhileFindingTasks(threads)) {
            return true;
        }
        for (Thread thread : threads) {
            Task task = tasks.get(thread.threadId());
            if (task != null && isReady(task)) {
                return true;
            }
        }
        return false;
    }

    void forgetEnded() {
        tasks.values().removeIf(task -> !task.thread.isAlive());
    }

    private static boolean isReady(Task task) {
        String stat = KernelFile.readOrEmpty(task.folder.resolve("stat")).text();
        return stat.startsWith(") R", stat.lastIndexOf(')'));
    }

    /** Java gives no thread's number in Linux, but both give its processor time, to the nanosecond. */
    private boolean anyRanWhileFindingTasks(List<Thread> threads) {
        Map<String, Thread> byCpuNanos = new HashMap<>();
        for (Thread thread : threads) {
            long cpu = tasks.containsKey(thread.threadId()) ? ThreadUsage.UNKNOWN : ThreadUsage.cpuNanos(thread);
            if (cpu > 0) {
                byCpuNanos.put(Long.toString(cpu), thread);
            }
        }
        if (byCpuNanos.isEmpty()) {
            return false;
        }
        for (Path folder : unknownFolders()) {
            Thread thread = byCpuNanos.get(
                    KernelFile.readOrEmpty(folder.resolve("schedstat")).text().split(" ", 2)[0]);
            if (thread != null) {
                tasks.put(thread.threadId(), new Task(thread, folder));
            }
        }
        return byCpuNanos.entrySet().stream()
                .anyMatch(before -> !before.getKey().equals(Long.toString(ThreadUsage.cpuNanos(before.getValue()))));
    }

    private Set<Path> unknownFolders() {
        Set<Path> folders = new HashSet<>();
        for (String number : Objects.requireNonNullElse(TASKS.toFile().list(), new String[0])) {
            folders.add(TASKS.resolve(number));
        }
        tasks.values().forEach(task -> folders.remove(task.folder));
        return folders;
    }
}
