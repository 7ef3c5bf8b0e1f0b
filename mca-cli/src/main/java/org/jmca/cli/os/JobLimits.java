package org.jmca.cli.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.jmca.core.os.Cgroups;
import org.jmca.spi.job.KernelFile;
import org.jmca.spi.job.NativeFunction;

/** Refuses a job that cannot fit the limits on descriptors and threads, before its JVMs each fail in their own way. */
public final class JobLimits {
    private static final int RLIMIT_NPROC = 6;
    private static final int RLIMIT_NOFILE = 7;

    /** For the launcher's own pipes, its socket and its selector. */
    private static final int SPARE_DESCRIPTORS = 16;

    /** What a PE's JVM has at the least, and the launcher's thread that waits for it. */
    private static final int THREADS_PER_JVM = 16;

    private static final String CGROUP_LIMIT = "the cgroup's pids.max (systemd's TasksMax, Docker's --pids-limit)";

    private JobLimits() {}

    /** Checks for what that many PEs are sure to need. A command that is no JVM may never join, and needs less. */
    public static void require(int nPes, boolean jvms) {
        // Two pipes for each PE's output, and two links from one that joins.
        long descriptors = Descriptors.open().length + SPARE_DESCRIPTORS + (jvms ? 4L : 2L) * nPes;
        if (descriptors > limit(RLIMIT_NOFILE)) {
            throw refusal(nPes, descriptors + " file descriptors in mca", "ulimit -n is " + limit(RLIMIT_NOFILE));
        }
        long threads = (long) (jvms ? THREADS_PER_JVM : 2) * nPes;
        if (threads > limit(RLIMIT_NPROC) && NativeFunction.ofInt("getuid").call() != 0) {
            throw refusal(nPes, threads + " threads", "ulimit -u is " + limit(RLIMIT_NPROC));
        }
        long room = roomInCgroup();
        if (threads > room) {
            throw refusal(nPes, threads + " threads", CGROUP_LIMIT + " leaves room for " + room);
        }
    }

    /** For a thread or process that the kernel refused. It does not say which limit was reached. */
    public static CommandException outOfThreads() {
        long perUser = limit(RLIMIT_NPROC);
        return CommandException.failure("cannot start another thread or process. Raise ulimit -u, which is "
                + (perUser == Long.MAX_VALUE ? "unlimited" : perUser) + " for all your processes together, or "
                + CGROUP_LIMIT + ", or start fewer PEs.");
    }

    /** Starts a daemon thread, or throws {@link #outOfThreads}. */
    public static void startThread(String name, Runnable code) {
        try {
            Thread.ofPlatform().name(name).daemon().start(code);
        } catch (OutOfMemoryError noThread) {
            throw outOfThreads();
        }
    }

    private static CommandException refusal(int nPes, String need, String limit) {
        return CommandException.failure(
                "-n " + nPes + " needs at least " + need + ", but " + limit + ". Raise that, or start fewer PEs.");
    }

    private static long limit(int resource) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment softAndHard = arena.allocate(JAVA_LONG, 2);
            NativeFunction.ofInt("getrlimit").call(resource, softAndHard.address());
            long soft = softAndHard.get(JAVA_LONG, 0);
            return soft < 0 ? Long.MAX_VALUE : soft;
        }
    }

    /** The least room for more threads in this process's cgroup and those above it, of version 1 or 2. */
    private static long roomInCgroup() {
        long room = Long.MAX_VALUE;
        for (Path group : Cgroups.above(Path.of("/"), "pids")) {
            String max = KernelFile.readOrEmpty(group.resolve("pids.max")).text();
            if (!max.isEmpty() && !max.equals("max")) {
                String current =
                        KernelFile.readOrEmpty(group.resolve("pids.current")).text();
                room = Math.min(room, Long.parseLong(max) - Long.parseLong("0" + current));
            }
        }
        return room;
    }
}
