package org.jmca.core.os;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jmca.component.SetupException;
import org.jspecify.annotations.Nullable;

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

    /**
     * Does {@link #start} through an executor that makes threads of that name as it needs them.
     *
     * @throws SetupException if the system has no room for another; the message names the limits
     */
    public static void execute(Executor executor, String name, Runnable code) {
        try {
            executor.execute(code);
        } catch (OutOfMemoryError e) {
            throw refusal(name, e);
        }
    }

    /**
     * Runs code, and again after a pause whenever it finds the Java heap full, which the application may be about to
     * mend. It is for the bodies of our threads, and the code must be safe to repeat.
     */
    public static void retryWhileHeapIsFull(Runnable code) {
        while (true) {
            try {
                code.run();
                return;
            } catch (OutOfMemoryError e) {
                park(LONGEST_PAUSE_NANOS);
            }
        }
    }

    /** The JVM reports a full heap and a refused thread with the same class of error. */
    private static SetupException refusal(String name, OutOfMemoryError error) {
        String remedy = String.valueOf(error.getMessage()).contains("native thread")
                ? "Use fewer threads or PEs on this host, or raise the limit that was reached: ulimit -u (the user's"
                        + " threads), pids.max (a container's or batch job's), kernel.threads-max, or ulimit -v (for"
                        + " their stacks)"
                : "Give the JVM more memory, with -Xmx";
        var refusal = new SetupException("cannot start the thread " + name + ": " + error + ". " + remedy);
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

    /** If the thread waits for a {@link CompletableFuture}, an object that stands for that one wait. */
    public static @Nullable Object futureBlockerOf(Thread thread) {
        Object blocker = LockSupport.getBlocker(thread);
        return blocker != null && isFutureBlocker(blocker) ? blocker : null;
    }

    public static boolean isFutureBlocker(Object blocker) {
        return blocker.getClass().getNestHost() == CompletableFuture.class;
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
