package org.jmca.core.profile;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import org.jspecify.annotations.Nullable;

/** The processor time that a thread has used so far, in nanoseconds. */
final class CpuTime {
    /** For a virtual thread, one that has ended, and a JVM without the module {@code java.management}. */
    static final long UNKNOWN = -1;

    private static final @Nullable ThreadMXBean THREADS =
            ModuleLayer.boot().findModule("java.management").isPresent() ? ManagementFactory.getThreadMXBean() : null;

    private CpuTime() {}

    static long of(Thread thread) {
        return THREADS == null || thread.isVirtual() ? UNKNOWN : THREADS.getThreadCpuTime(thread.threadId());
    }
}
