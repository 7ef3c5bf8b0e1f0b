package org.jmca.core.progress;

import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jmca.component.SetupException;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress.Task;
import org.jspecify.annotations.Nullable;

/** Progress context: the one lock under which transports are polled and tasks run. */
public final class Poller {
    static final int TAKEN = -1;

    private final Job job;
    private final ParkedThreads parked;
    private final ProgressLock lock = new ProgressLock();

    private Transport[] transports = {};
    private Task[] tasks = {};

    /** Those of the tasks that do not run on request only. */
    private Task[] everyPoll = {};

    private boolean tasksRequested;
    private boolean running;
    private volatile ProgressThread[] threads = {};
    private volatile boolean due;
    /** A failure that could not be reported yet, because the Java heap or the thread's stack was full. */
    private volatile @Nullable Throwable unreported;

    Poller(Job job, ParkedThreads parked) {
        this.job = job;
        this.parked = parked;
    }

    /** Runs code in progress context. */
    public <T> T exclusively(Supplier<T> code) {
        if (lock.isHeldByCurrentThread()) {
            return code.get();
        }
        lock.lock();
        try {
            return code.get();
        } finally {
            lock.owner = null;
        }
    }

    /** Does {@link #exclusively} unless the lock is taken. */
    <T> T exclusivelyIfFree(Supplier<T> code, T ifTaken) {
        if (!lock.tryLock()) {
            return ifTaken;
        }
        try {
            return code.get();
        } finally {
            lock.owner = null;
        }
    }

    /** Whether all transports have sent what they accepted, and no task has work left. */
    public boolean drained() {
        return drained(this::pending);
    }

    /** Does {@link #drained()}, but asks {@code workLeft} in place of the tasks. */
    public boolean drained(BooleanSupplier workLeft) {
        return exclusively(() -> !running
                || (!workLeft.getAsBoolean() && Arrays.stream(transports).allMatch(Transport::drained)));
    }

    void addTask(Task task) {
        tasks = Arrays.copyOf(tasks, tasks.length + 1);
        tasks[tasks.length - 1] = task;
        if (!task.runsOnRequest()) {
            everyPoll = Arrays.copyOf(everyPoll, everyPoll.length + 1);
            everyPoll[everyPoll.length - 1] = task;
        }
    }

    void start(Transport[] inUse, ProgressThread[] theirThreads) {
        transports = inUse;
        threads = theirThreads;
        exclusively(() -> running = true);
        for (ProgressThread thread : theirThreads) {
            thread.start();
        }
    }

    void stop() {
        exclusively(() -> {
            tasks = new Task[0];
            everyPoll = tasks;
            return running = false;
        });
        ProgressThread[] stopping = threads;
        threads = new ProgressThread[0];
        for (ProgressThread thread : stopping) {
            thread.requestStop();
        }
        for (ProgressThread thread : stopping) {
            thread.awaitStop();
        }
    }

    /** Polls, unless another thread is doing so, and returns the amount of work done. */
    int poll() {
        int work = turn(true, false);
        if (work == TAKEN) {
            return 0;
        }
        // A thread may have left a flush to this one when it found the lock taken.
        flush();
        return work;
    }

    /** Does {@link #poll} for a progress thread, which flushes before it sleeps, or returns {@link #TAKEN}. */
    int pollIfFree() {
        return turn(true, false);
    }

    /** Polls as soon as the lock is free. */
    void pollInTurn() {
        turn(true, true);
    }

    void flush() {
        if (due) {
            turn(false, false);
        }
    }

    void runSoon() {
        if (!due) {
            due = true;
            wakeOneThread();
        }
    }

    void handOver(long applicationPolls) {
        for (ProgressThread thread : threads) {
            thread.takeOver(applicationPolls);
        }
    }

    boolean due() {
        return due;
    }

    /** Whether a task, or a failure's report, has to be retried on a timer. For progress context. */
    boolean pending() {
        if (unreported != null) {
            return true;
        }
        for (Task task : tasks) {
            if (task.pending()) {
                return true;
            }
        }
        return false;
    }

    boolean running() {
        return running;
    }

    boolean hasParkedWaiters() {
        return parked.withCondition() > 0;
    }

    /** Whether parked threads' conditions remain to be tested, which further polls do. */
    boolean hasScanLeft() {
        return parked.hasScanLeft();
    }

    /** Fails the job. It never throws: if reporting fails too, the next poll tries again. */
    public void fail(Throwable cause) {
        if (unreported == null) {
            unreported = cause;
        }
        reportFailure();
    }

    /** Returns whether no failure is left unreported. */
    private boolean reportFailure() {
        Throwable cause = unreported;
        if (cause == null) {
            return true;
        }
        try {
            boolean explained = cause instanceof SetupException && cause.getMessage() != null;
            job.fail(explained ? String.valueOf(cause.getMessage()) : cause.toString());
            // An earlier attempt may have ended the job, and failed before it woke anybody.
            parked.wakeAll();
            unreported = null;
            return true;
        } catch (RuntimeException | Error stillExhausted) {
            return false;
        }
    }

    /** Takes the lock, runs the transports and tasks, and returns the amount of work done or {@link #TAKEN}. */
    private int turn(boolean receive, boolean waitForLock) {
        if (waitForLock) {
            lock.lock();
        } else if (!lock.tryLock()) {
            return TAKEN;
        }
        int work = 0;
        try {
            if (running && reportFailure()) {
                work = run(receive);
            }
        } catch (RuntimeException | Error e) {
            // Stored here, since a thread whose stack has overflowed may not manage even the call.
            unreported = unreported == null ? e : unreported;
            reportFailure();
        } finally {
            lock.owner = null;
        }
        parked.afterPoll(work > 0);
        return work;
    }

    private int run(boolean receive) {
        boolean wasDue = flushIfDue();
        int work = 0;
        if (receive) {
            for (Transport transport : transports) {
                work += transport.poll();
            }
        }
        if (tasksRequested || due) {
            work += runAllTasks();
        } else {
            for (Task task : everyPoll) {
                work += task.run();
            }
        }
        flushIfDue();
        if ((work > 0 || wasDue) && anyAsleep() && pending()) {
            wakeOneThread();
        }
        return work;
    }

    private int runAllTasks() {
        int work = 0;
        for (Task task : tasks) {
            work += task.run();
        }
        tasksRequested = pending();
        return work;
    }

    private boolean flushIfDue() {
        if (!due) {
            return false;
        }
        due = false;
        tasksRequested = true;
        for (Transport transport : transports) {
            transport.flush();
        }
        return true;
    }

    private boolean anyAsleep() {
        for (ProgressThread thread : threads) {
            if (thread.isAsleep()) {
                return true;
            }
        }
        return false;
    }

    private void wakeOneThread() {
        for (ProgressThread thread : threads) {
            if (thread.wakeIfAsleep()) {
                return;
            }
        }
    }
}
