package org.jmca.core.os;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jmca.component.SetupException;

/** Threads and pauses that an application's interrupts and thread-locals do not disturb. */
public final class Threads {
    private static final long FIRST_PAUSE_NANOS = 50_000;
    private static final long LONGEST_PAUSE_NANOS = 5_000_000;

    private Threads() {}

    /** Makes a thread, not yet started, that does not keep the JVM alive. */
    public static Thread daemon(String name, Runnable code) {
        Thread thread = new Thread(null, code, name, 0, false);
        thread.setDaemon(true);
        return thread;
    }

    /**
     * Starts a thread.
     *
     * @throws SetupException if the system has no room for another; the message names the limits
     */
    public static void start(Thread thread) {
        try {
            thread.start();
        } catch (OutOfMemoryError e) {
            throw refusal(thread.getName(), e);
        }
    }

    /** Explains the error with which the JVM reports that it could not start the thread of that name. */
    public static SetupException refusal(String name, OutOfMemoryError error) {
        var refusal = new SetupException("cannot start the thread " + name + ": " + error.getMessage()
                + ". Use fewer threads or PEs on this host, or raise the limit that was reached: ulimit -u (the user's"
                + " threads), pids.max (a container's or batch job's), kernel.threads-max, or ulimit -v (for stacks)");
        refusal.initCause(error);
        return refusal;
    }

    /** Parks even if the thread is interrupted, and keeps the flag. */
    public static void park(long nanos) {
        boolean interrupted = Thread.interrupted();
        if (interrupted) {
            LockSupport.parkNanos(1); // An interrupt also leaves a permit, which would end the next park at once.
        }
        LockSupport.parkNanos(nanos);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Sleeps until the condition holds or the time is up. It is for start-up and shutdown, where speed is no aim. */
    public static void waitUntil(BooleanSupplier condition, Duration limit) {
        long start = System.nanoTime();
        long pause = FIRST_PAUSE_NANOS;
        while (!condition.getAsBoolean() && System.nanoTime() - start < limit.toNanos()) {
            park(pause);
            pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
        }
    }
}
