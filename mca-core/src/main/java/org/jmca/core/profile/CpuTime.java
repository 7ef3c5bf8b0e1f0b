package org.jmca.core.profile;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.TimeUnit;
import org.jmca.core.os.Libc;
import org.jspecify.annotations.Nullable;

/** The processor time that has been used so far, in nanoseconds. */
final class CpuTime {
    /** For a virtual thread, one that has ended, and a JVM without the module {@code java.management}. */
    static final long UNKNOWN = -1;

    private static final int CLOCK_PROCESS_CPUTIME_ID = 2;

    private static final @Nullable ThreadMXBean THREADS =
            ModuleLayer.boot().findModule("java.management").isPresent() ? ManagementFactory.getThreadMXBean() : null;

    private CpuTime() {}

    static long of(Thread thread) {
        return THREADS == null || thread.isVirtual() ? UNKNOWN : THREADS.getThreadCpuTime(thread.threadId());
    }

    /** The JDK reads this from /proc, in steps of 10 ms. */
    static long ofProcess() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment timespec = arena.allocate(JAVA_LONG, 2);
            return Libc.CLOCK_GETTIME.call(CLOCK_PROCESS_CPUTIME_ID, timespec.address()) < 0
                    ? UNKNOWN
                    : TimeUnit.SECONDS.toNanos(timespec.getAtIndex(JAVA_LONG, 0)) + timespec.getAtIndex(JAVA_LONG, 1);
        }
    }
}
