package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Lists the application's platform threads, and tells from their processor time what they do. It has no lock. */
final class PlatformThreads {
    /** On a crowded host, a thread that is ready to run may get no core for this long. */
    static final long STARVED_NANOS = 100_000_000;

    /** In native code, a thread counts as computing for so many times the processor time that it has used. */
    private static final int NATIVE_CREDIT = 5;

    private static final String FUTURES_TASK = CompletableFuture.class.getName() + "$";

    private final Map<Long, Reading> readings = new HashMap<>();
    private final RunQueue runQueue = new RunQueue();
    private Thread[] all = new Thread[64];
    private int count;

    private static final class Reading {
        final Thread thread;
        long cpu;
        long readAt = System.nanoTime();
        long ranAt = readAt;
        long creditUntil = readAt;
        long cpuAtStack = Long.MIN_VALUE;
        Work pause = Work.NONE;

        Reading(Thread thread) {
            this.thread = thread;
            this.cpu = ThreadUsage.cpuNanos(thread);
        }

        Reading update() {
            long used = ThreadUsage.cpuNanos(thread) - cpu;
            long now = System.nanoTime();
            if (used > 0) {
                creditUntil = Math.min(now + STARVED_NANOS, Math.max(creditUntil, readAt) + NATIVE_CREDIT * used);
                ranAt = now;
                cpu += used;
            }
            readAt = now;
            return this;
        }
    }

    static boolean belongsToJmca(Thread thread) {
        return thread.getName().startsWith("jmca-");
    }

    static boolean isCarrier(Thread thread) {
        return thread.getClass().getName().equals("jdk.internal.misc.CarrierThread");
    }

    /** How many the JVM had at the last listing. */
    int count() {
        return count;
    }

    List<Thread> ofApplication() {
        while ((count = systemGroup().enumerate(all)) == all.length) {
            all = new Thread[2 * count];
        }
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            if (!belongsToJmca(all[i]) && !belongsToJvm(all[i])) {
                threads.add(all[i]);
            }
        }
        Arrays.fill(all, 0, count, null);
        return threads;
    }

    /** The JVM calls a thread runnable also while it is blocked in native code. */
    boolean computes(Thread thread) {
        if (ThreadUsage.stateOf(thread) != Thread.State.RUNNABLE) {
            return false;
        }
        Reading reading = read(thread);
        return reading.readAt < reading.creditUntil
                || (reading.readAt - reading.ranAt < STARVED_NANOS && !ThreadUsage.isInNative(thread));
    }

    /** Whether one that seems parked or asleep is about to run. It takes some microseconds for each. */
    boolean anyIsWaking(List<Thread> threads) {
        return runQueue.holdsAny(threads.stream()
                .filter(thread -> !thread.isVirtual() && ThreadUsage.stateOf(thread) != Thread.State.RUNNABLE)
                .toList());
    }

    /** What it means if a thread that does not compute sleeps or does I/O. */
    Work pauseOf(Thread thread) {
        if (Blockers.isBlocked(thread)) {
            return Work.NONE;
        }
        if (thread.isVirtual()) {
            return Work.PAUSE;
        }
        Reading reading = read(thread);
        if (reading.cpu != reading.cpuAtStack || reading.cpu == ThreadUsage.UNKNOWN) {
            reading.cpuAtStack = reading.cpu;
            reading.pause = pauseIn(ThreadUsage.stackOf(thread));
        }
        return reading.pause;
    }

    void forgetEnded() {
        readings.values().removeIf(reading -> !reading.thread.isAlive());
        runQueue.forgetEnded();
    }

    private static Work pauseIn(List<StackTraceElement> stack) {
        if (Blockers.showsWait(stack)) {
            return Work.NONE;
        }
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().startsWith(FUTURES_TASK)) {
                return Work.SURE;
            }
            if (frame.getMethodName().equals("runWorker")
                    && frame.getClassName().startsWith("java.util.concurrent.")) {
                return Work.PAUSE_IN_EXECUTORS_TASK;
            }
        }
        return Work.PAUSE;
    }

    private Reading read(Thread thread) {
        return readings.computeIfAbsent(thread.threadId(), _ -> new Reading(thread))
                .update();
    }

    private static boolean belongsToJvm(Thread thread) {
        ThreadGroup group = thread.getThreadGroup();
        return group == null
                || group.getParent() == null
                || "InnocuousThreadGroup".equals(group.getName())
                || thread.getName().startsWith("JFR ")
                || thread.getName().equals("DestroyJavaVM");
    }

    private static ThreadGroup systemGroup() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        return group;
    }
}
