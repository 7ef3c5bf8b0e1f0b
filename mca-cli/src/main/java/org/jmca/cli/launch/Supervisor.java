package org.jmca.cli.launch;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jmca.cli.os.ChildProcess;
import org.jmca.cli.os.JobLimits;
import org.jmca.cli.os.ProcessStatus;
import org.jmca.cli.os.Signals;
import org.jmca.core.pmi.WireMessage;
import org.jspecify.annotations.Nullable;

/** Serves a job until its PEs have ended, and ends them after a failure, a timeout or a signal. */
final class Supervisor {
    static final int TIMEOUT_STATUS = 124;

    /** How long a PE whose link has ended gets to exit, and one that aborted to tell its peers. */
    private static final Duration NOTICE_DELAY = Duration.ofSeconds(1);

    /** How long the other PEs get to end by themselves after a failure. */
    private static final Duration WIND_DOWN = Duration.ofSeconds(5);

    /** How long a PE gets to describe its threads. */
    private static final Duration REPLY_TIME = Duration.ofSeconds(2);

    /** Some commands, such as timeout(1), send each signal twice in a row. */
    private static final Duration SECOND_INTERRUPT = Duration.ofSeconds(1);

    private static final long ORPHAN_POLL_MILLIS = 10;
    private static final Duration FOREVER = Duration.ofDays(10_000);

    private final List<PeProcess> pes;
    private final PmiServer server;
    private final JobCleaner cleaner;
    private final FailureLog failures;
    private final Duration timeout;
    private final Duration grace;
    private final Queue<PeProcess> exits = new ConcurrentLinkedQueue<>();
    private final Queue<Integer> signalsToForward = new ConcurrentLinkedQueue<>();
    private final AtomicInteger stopStatus = new AtomicInteger();
    private final long start = System.nanoTime();
    private String epilogue = "";
    private String killNotice = "";
    private int exited;
    private volatile long stoppedAt;
    private volatile boolean graceWaived;
    private volatile boolean reportWanted;

    Supervisor(List<PeProcess> pes, PmiServer server, JobCleaner cleaner, FailureLog failures, JobShape shape) {
        this.pes = pes;
        this.server = server;
        this.cleaner = cleaner;
        this.failures = failures;
        this.timeout = bounded(shape.timeout());
        this.grace = bounded(shape.grace());
    }

    private static Duration bounded(@Nullable Duration time) {
        return time == null || time.compareTo(FOREVER) > 0 ? FOREVER : time;
    }

    /** Takes charge of a PE that has just been started and added to the list. */
    void watch(PeProcess pe) {
        cleaner.guard(pes);
        JobLimits.startThread("mca-exit", () -> {
            pe.process.awaitExit();
            exits.add(pe);
            server.wakeUp();
        });
    }

    /** Makes {@link #run} end the job with this status, from any thread. */
    void stop(int status) {
        failures.silence();
        if (!stopping()) {
            stoppedAt = System.nanoTime();
        }
        stopStatus.compareAndSet(0, status);
        server.wakeUp();
    }

    /** Ends the job because of a signal, from any thread. Ctrl-C during the grace time cuts that short. */
    void interrupt(int signal) {
        if (signal == Signals.INT && stopping() && System.nanoTime() - stoppedAt > SECOND_INTERRUPT.toNanos()) {
            graceWaived = true;
        }
        stop(ChildProcess.SIGNAL_BASE + signal);
    }

    /** Passes a signal on to every PE, from any thread. */
    void forward(int signal) {
        signalsToForward.add(signal);
        server.wakeUp();
    }

    /** Has {@link #run} report what the PEs are doing, from any thread. */
    void requestReport() {
        reportWanted = true;
        server.wakeUp();
    }

    boolean stopping() {
        return stopStatus() != 0;
    }

    int stopStatus() {
        return stopStatus.get();
    }

    /** Whether the timeout has run out or the job was stopped, so that nothing slow should be waited for. */
    boolean outOfTime() {
        return stopping() || System.nanoTime() - start > timeout.toNanos();
    }

    /** Returns the job's status when all its PEs have ended. Reports that are requested meanwhile go to the consumer. */
    int run(Consumer<String> reports) throws IOException {
        serveAndReport(reports);
        PeProcess failed = failures.firstFailure();
        int status = 0;
        if (failed != null && !stopping()) {
            status = windDown(failed);
        } else if (exited < pes.size() && !stopping()) {
            status = timeOut();
        }
        terminateAll();
        return stopping() ? stopStatus() : status;
    }

    /** Says why the job ended, if the user cannot know, and which PEs had to be killed. */
    void account(Consumer<String> errors) {
        if (!stopping()) {
            failures.account(pes);
            if (!epilogue.isEmpty()) {
                errors.accept(epilogue);
            }
        }
        if (!killNotice.isEmpty()) {
            errors.accept(killNotice);
        }
    }

    private void serveAndReport(Consumer<String> reports) throws IOException {
        long began = System.nanoTime();
        BooleanSupplier ending = () -> stopping() || failures.firstFailure() != null;
        while (true) {
            serve(timeout.minusNanos(System.nanoTime() - began), () -> reportWanted || ending.getAsBoolean());
            if (!reportWanted || ending.getAsBoolean() || exited == pes.size()) {
                return;
            }
            reportWanted = false;
            Duration age = Duration.ofNanos(System.nanoTime() - began);
            reports.accept(
                    "mca: the job has run for " + age.toSeconds() + " s, and it goes on\n" + describePes(ending));
        }
    }

    /** Asks the PEs what they are doing. One that owes an answer is not asked again, so that its socket cannot fill. */
    private String describePes(BooleanSupplier giveUp) throws IOException {
        for (PeProcess pe : running()) {
            pe.threads = null;
            if (pe.watch != null && !pe.asked) {
                pe.asked = true;
                pe.teams.clear();
                pe.watch.send("cmd=describe");
            }
        }
        serve(REPLY_TIME, () -> giveUp.getAsBoolean() || pes.stream().noneMatch(JobReport::awaited));
        return JobReport.of(pes);
    }

    private int windDown(PeProcess failed) throws IOException {
        if (failed.abortStatus == 0) {
            serve(NOTICE_DELAY, () -> stopping() || failed.exited);
        } else {
            server.breakFences(failed);
            serve(NOTICE_DELAY, () -> stopping());
        }
        int status = failed.failureStatus();
        failures.settle();
        tellAll("cmd=failed pe=" + failed.number + " " + WireMessage.textField(failed.how()));
        server.breakFences(failed);
        serve(WIND_DOWN, () -> stopping());
        if (exited < pes.size()) {
            epilogue = "mca: stopped "
                    + PeNames.of(running().stream().map(pe -> pe.number).toList()) + ", still running "
                    + WIND_DOWN.toSeconds() + " s after the job had ended";
        }
        return status;
    }

    private int timeOut() throws IOException {
        failures.silence();
        epilogue = "mca: the job timed out after " + seconds(timeout) + " s\n" + describePes(this::stopping);
        return TIMEOUT_STATUS;
    }

    /** Sends SIGTERM to every process of every PE, and SIGKILL to those that outlast the grace time. */
    private void terminateAll() throws IOException {
        failures.silence();
        if (exited == pes.size()) {
            return;
        }
        // A script may end at once and leave its children, which can then no longer be found through it.
        Map<ProcessHandle, Integer> processes = runningProcesses();
        processes.keySet().forEach(Signals::terminate);
        long deadline = System.nanoTime() + grace.toNanos();
        serve(grace, () -> graceWaived);
        for (ProcessHandle process : processes.keySet()) {
            while (runs(process) && !graceWaived && deadline - System.nanoTime() > 0) {
                server.poll(ORPHAN_POLL_MILLIS);
            }
        }
        processes.putAll(runningProcesses());
        processes.keySet().removeIf(process -> !runs(process));
        kill(processes);
        serve(FOREVER, () -> false);
    }

    private void kill(Map<ProcessHandle, Integer> processes) {
        processes.keySet().forEach(ProcessHandle::destroyForcibly);
        if (!processes.isEmpty()) {
            String names =
                    PeNames.of(processes.values().stream().distinct().sorted().toList());
            killNotice = "mca: killed " + names + ", still running "
                    + (graceWaived
                            ? "at the second Ctrl-C"
                            : seconds(grace) + " s after SIGTERM. --grace sets that time.");
        }
    }

    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && !ProcessStatus.of(process.pid()).isZombie();
    }

    /** Each process, with the number of the PE that it belongs to. */
    private Map<ProcessHandle, Integer> runningProcesses() {
        Map<ProcessHandle, Integer> processes = new LinkedHashMap<>();
        for (PeProcess pe : running()) {
            pe.process.family().forEach(process -> processes.put(process, pe.number));
        }
        return processes;
    }

    private static String seconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString();
    }

    private void forwardSignals() {
        while (!signalsToForward.isEmpty()) {
            int signal = signalsToForward.remove();
            for (PeProcess pe : running()) {
                pe.process.handle().ifPresent(process -> Signals.forward(signal, process));
            }
        }
    }

    private void tellAll(String line) {
        for (PeProcess pe : running()) {
            if (pe.watch != null) {
                pe.watch.send(line);
            }
        }
    }

    private List<PeProcess> running() {
        return pes.stream().filter(PeProcess::running).toList();
    }

    /** Serves the PEs until all have ended, the time is up or the condition holds. */
    private void serve(Duration time, BooleanSupplier done) throws IOException {
        long deadline = System.nanoTime() + time.toNanos();
        for (long left; exited < pes.size() && !done.getAsBoolean() && (left = deadline - System.nanoTime()) > 0; ) {
            server.poll(Math.ceilDiv(left, 1_000_000));
            for (PeProcess pe; (pe = exits.poll()) != null; ) {
                // A link that ended before this process did may belong to the cause of its end.
                server.poll(0);
                recordExit(pe);
            }
            checkFence();
            forwardSignals();
        }
    }

    private void recordExit(PeProcess pe) {
        pe.exited = true;
        exited++;
        cleaner.guard(pes);
        if (pe.open() || pe.process.exitStatus() != 0) {
            failures.failed(pe);
        }
    }

    private void checkFence() {
        PeProcess missing = server.missingFromFence();
        if (missing != null && failures.firstFailure() == null) {
            if (missing.exited) {
                failures.failed(missing);
            } else {
                server.breakFences(missing);
            }
        }
    }
}
