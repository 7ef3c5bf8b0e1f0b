package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;

/** Lists the application's platform threads, and tells from their processor time what they do. It has no lock. */
final class PlatformThreads {
    /** On a crowded host, a thread that is ready to run may get no core for this long. */
    private static final long STARVED_NANOS = 100_000_000;

    /** In native code, a thread that uses less than this part of a core is blocked in I/O, as an event loop is. */
    private static final int NATIVE_SHARE = 10;

    private static final String FUTURES_TASK = CompletableFuture.class.getName() + "$";

    private final Map<Thread, Reading> readings = new WeakHashMap<>();
    private Thread[] all = new Thread[64];
    private int count;

    private static final class Reading {
        long cpu;
        long readAt = System.nanoTime() - STARVED_NANOS;
        long ranAt = readAt;
        boolean ranHard;
        long cpuAtStack = Long.MIN_VALUE;
        boolean inFuturesTask;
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

    /** The JVM calls a thread runnable also while it is blocked in native code. With no clock, it may be either. */
    boolean computes(Thread thread) {
        if (thread.getState() != Thread.State.RUNNABLE) {
            return false;
        }
        Reading reading = read(thread);
        return reading.readAt - reading.ranAt < STARVED_NANOS && (reading.ranHard || !ThreadUsage.isInNative(thread));
    }

    /** Whether it sleeps or does I/O in a task such as {@code supplyAsync}'s. */
    boolean pausesInFuturesTask(Thread thread) {
        if (thread.isVirtual() || Blockers.of(thread) != null) {
            return false;
        }
        Reading reading = read(thread);
        if (reading.cpu != reading.cpuAtStack) {
            reading.cpuAtStack = reading.cpu;
            reading.inFuturesTask = Arrays.stream(thread.getStackTrace())
                    .anyMatch(frame -> frame.getClassName().startsWith(FUTURES_TASK));
        }
        return reading.inFuturesTask;
    }

    private Reading read(Thread thread) {
        Reading reading = readings.get(thread);
        if (reading == null) {
            reading = new Reading();
            readings.put(thread, reading);
        }
        long cpu = ThreadUsage.cpuNanos(thread);
        long now = System.nanoTime();
        if (cpu > reading.cpu) {
            reading.ranHard = (cpu - reading.cpu) * NATIVE_SHARE > now - reading.readAt;
            reading.ranAt = now;
            reading.cpu = cpu;
        }
        reading.readAt = now;
        return reading;
    }

    private static boolean belongsToJvm(Thread thread) {
        ThreadGroup group = thread.getThreadGroup();
        return group == null
                || group.getParent() == null
                || group.getName().equals("InnocuousThreadGroup")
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
