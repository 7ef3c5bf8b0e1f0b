package org.jmca.cli.launch;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.jmca.core.pmi.WireMessage;
import org.jspecify.annotations.Nullable;

/** Serves a job until its PEs have ended, and ends them after a failure, a timeout or Ctrl-C. */
final class Supervisor {
    static final int TIMEOUT_STATUS = 124;
    private static final int INTERRUPT_STATUS = 130;

    /** How long a PE whose link has ended gets to exit, and one that aborted to tell its peers. */
    private static final Duration NOTICE_DELAY = Duration.ofSeconds(1);

    /** How long the other PEs get to end by themselves after a failure. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** How long a PE gets to describe its threads, and to run its shutdown hooks. */
    private static final Duration REPLY_TIME = Duration.ofSeconds(2);

    private static final long ORPHAN_POLL_MILLIS = 10;
    private static final Duration FOREVER = Duration.ofDays(10_000);

    private final List<Pe> pes;
    private final PmiServer server;
    private final JobCleaner cleaner;
    private final FailureLog failures;
    private final Duration timeout;
    private final Queue<Pe> exits = new ConcurrentLinkedQueue<>();
    private final long start = System.nanoTime();
    private String epilogue = "";
    private int exited;
    private volatile boolean interrupted;

    Supervisor(List<Pe> pes, PmiServer server, JobCleaner cleaner, FailureLog failures, @Nullable Duration timeout) {
        this.pes = pes;
        this.server = server;
        this.cleaner = cleaner;
        this.failures = failures;
        this.timeout = timeout == null || timeout.compareTo(FOREVER) > 0 ? FOREVER : timeout;
    }

    void watch(Pe pe) {
        // Process.onExit would start the common pool.
        Thread thread = new Thread(() -> awaitExit(pe), "mca-exit");
        thread.setDaemon(true);
        thread.start();
    }

    /** Makes {@link #run} end the job, from any thread. */
    void interrupt() {
        failures.silence();
        interrupted = true;
        server.wakeUp();
    }

    boolean interrupted() {
        return interrupted;
    }

    /** Returns the job's status when all its PEs have ended. */
    int run() throws IOException {
        serve(timeout, () -> interrupted || failures.firstFailure() != null);
        Pe failed = failures.firstFailure();
        int status = 0;
        if (failed != null && !interrupted) {
            status = windDown(failed);
        } else if (exited < pes.size() && !interrupted) {
            status = timeOut();
        }
        stopAll();
        return interrupted ? INTERRUPT_STATUS : status;
    }

    /** What is left of the timeout, which may be less than nothing. */
    Duration timeLeft() {
        return timeout.minusNanos(System.nanoTime() - start);
    }

    /** Says why the job ended, if the user cannot know. */
    void account(Sink errors) {
        if (!interrupted) {
            failures.account(pes);
            if (!epilogue.isEmpty()) {
                errors.println(epilogue);
            }
        }
    }

    private int windDown(Pe failed) throws IOException {
        if (failed.abortStatus == 0) {
            serve(NOTICE_DELAY, () -> interrupted || failed.exited);
        } else {
            server.breakFences(failed);
            serve(NOTICE_DELAY, () -> interrupted);
        }
        int status = failed.failureStatus();
        failures.settle();
        tellAll("cmd=failed pe=" + failed.number + " " + WireMessage.textField(failed.how()));
        server.breakFences(failed);
        serve(GRACE, () -> interrupted);
        if (exited < pes.size()) {
            epilogue = "mca: stopped "
                    + PeNames.of(running().stream().map(pe -> pe.number).toList()) + ", still running "
                    + GRACE.toSeconds() + " s after the job had ended";
        }
        return status;
    }

    private int timeOut() throws IOException {
        failures.silence();
        tellAll("cmd=describe");
        serve(REPLY_TIME, () -> interrupted || pes.stream().noneMatch(TimeoutReport::awaited));
        String seconds =
                BigDecimal.valueOf(timeout.toMillis(), 3).stripTrailingZeros().toPlainString();
        epilogue = "mca: the job timed out after " + seconds + " s\n" + TimeoutReport.of(pes);
        return TIMEOUT_STATUS;
    }

    private void stopAll() throws IOException {
        failures.silence();
        // A script may end at once and leave its children, which can then no longer be found through it.
        List<ProcessHandle> doomed = runningProcesses();
        for (ProcessHandle process : doomed) {
            process.destroy();
        }
        long deadline = System.nanoTime() + REPLY_TIME.toNanos();
        serve(REPLY_TIME, () -> false);
        for (ProcessHandle process : doomed) {
            while (process.isAlive() && deadline - System.nanoTime() > 0) {
                server.poll(ORPHAN_POLL_MILLIS);
            }
        }
        doomed.addAll(runningProcesses());
        for (ProcessHandle process : doomed) {
            process.destroyForcibly();
        }
        serve(FOREVER, () -> false);
    }

    private List<ProcessHandle> runningProcesses() {
        List<ProcessHandle> processes = new ArrayList<>();
        for (Pe pe : running()) {
            processes.addAll(pe.family());
        }
        return processes;
    }

    private void tellAll(String line) {
        for (Pe pe : running()) {
            if (pe.watch != null) {
                pe.watch.send(line);
            }
        }
    }

    private List<Pe> running() {
        List<Pe> running = new ArrayList<>();
        for (Pe pe : pes) {
            if (pe.running()) {
                running.add(pe);
            }
        }
        return running;
    }

    /** Serves the PEs until all have ended, the time is up or the condition holds. */
    private void serve(Duration time, BooleanSupplier done) throws IOException {
        long deadline = System.nanoTime() + time.toNanos();
        for (long left; exited < pes.size() && !done.getAsBoolean() && (left = deadline - System.nanoTime()) > 0; ) {
            server.poll(Math.ceilDiv(left, 1_000_000));
            for (Pe pe; (pe = exits.poll()) != null; ) {
                // A link that ended before this process did may belong to the cause of its end.
                server.poll(0);
                recordExit(pe);
            }
            checkFence();
        }
    }

    private void recordExit(Pe pe) throws IOException {
        pe.exited = true;
        exited++;
        cleaner.guard(pes);
        if (pe.open() || pe.process.exitValue() != 0) {
            failures.failed(pe);
        }
    }

    private void checkFence() {
        Pe missing = server.missingFromFence();
        if (missing != null && failures.firstFailure() == null) {
            if (missing.exited) {
                failures.failed(missing);
            } else {
                server.breakFences(missing);
            }
        }
    }

    private void awaitExit(Pe pe) {
        try {
            pe.process.waitFor();
            exits.add(pe);
            server.wakeUp();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
