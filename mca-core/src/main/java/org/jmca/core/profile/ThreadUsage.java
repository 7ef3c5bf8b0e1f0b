package org.jmca.core.profile;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads other threads, and runs none of the application's code to do so: that could wait for a lock of its own. */
final class ThreadUsage {
    /** For a virtual thread, one that has ended, and a JVM without the module {@code java.management}. */
    static final long UNKNOWN = -1;

    private static final @Nullable ThreadMXBean THREADS =
            ModuleLayer.boot().findModule("java.management").isPresent() ? ManagementFactory.getThreadMXBean() : null;

    private ThreadUsage() {}

    static Thread.State stateOf(Thread thread) {
        if (THREADS == null || overridesNothing(thread)) {
            return thread.getState();
        }
        ThreadInfo info = infoOf(thread);
        return info == null ? Thread.State.TERMINATED : info.getThreadState();
    }

    static List<StackTraceElement> stackOf(Thread thread) {
        if (THREADS == null || overridesNothing(thread)) {
            return List.of(thread.getStackTrace());
        }
        ThreadInfo info = THREADS.getThreadInfo(thread.threadId(), Integer.MAX_VALUE);
        return info == null ? List.of() : List.of(info.getStackTrace());
    }

    /** The processor time that it has used so far. */
    static long cpuNanos(Thread thread) {
        return THREADS == null || thread.isVirtual() ? UNKNOWN : THREADS.getThreadCpuTime(thread.threadId());
    }

    /** Whether it is in native code, as it is while it waits for I/O. */
    static boolean isInNative(Thread thread) {
        ThreadInfo info = infoOf(thread);
        return info == null || info.isInNative();
    }

    /** The id of the virtual thread that it runs. The JVM shows a carrier as waiting for that one. */
    static long carriedBy(Thread carrier) {
        ThreadInfo info = infoOf(carrier);
        return info == null ? UNKNOWN : info.getLockOwnerId();
    }

    private static boolean overridesNothing(Thread thread) {
        return thread.getClass().getClassLoader() == null;
    }

    private static @Nullable ThreadInfo infoOf(Thread thread) {
        return THREADS == null ? null : THREADS.getThreadInfo(thread.threadId());
    }
}
