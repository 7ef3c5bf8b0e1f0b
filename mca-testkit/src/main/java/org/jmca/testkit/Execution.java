package org.jmca.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jmca.shmem.PeerFailedException;
import org.jmca.spi.pmi.Attendance;
import org.jspecify.annotations.Nullable;

/** One run of a test job. It plays the launcher's part: it starts the PEs, watches them and sums up. */
final class Execution {
    private static final Duration GRACE = Duration.ofSeconds(10);

    final KeyValueStore store;
    final ThreadGroup group = new ThreadGroup("test job");
    private final List<PeThread> pes = new ArrayList<>();
    private final CountDownLatch running;
    private final Consumer<String> reportListener;
    private final List<String> reports = new CopyOnWriteArrayList<>();
    private final AtomicReference<@Nullable Loss> firstLoss = new AtomicReference<>();

    // Guarded by this.
    private final Map<Integer, Throwable> thrown = new LinkedHashMap<>();
    private final List<Integer> suspects = new ArrayList<>();
    private @Nullable Integer status;
    private @Nullable String complaint;

    private record Loss(int pe, String how) {}

    Execution(int nPes, Consumer<String> reportListener) {
        this.reportListener = reportListener;
        store = new KeyValueStore(nPes);
        running = new CountDownLatch(nPes);
    }

    void add(PeThread pe) {
        pes.add(pe);
    }

    int nPes() {
        return pes.size();
    }

    void runFor(Duration timeout) {
        pes.forEach(pe -> pe.thread.start());
        if (!await(timeout)) {
            boolean interrupted = Thread.interrupted();
            String why = interrupted ? "the test was interrupted" : "it took more than " + timeout.toMillis() + " ms";
            fail(Outcome.TIMED_OUT, why + ". Its PEs were here:\n" + describe());
            stop();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void stop() {
        store.breakFences("it was stopped");
        for (PeThread pe : pes) {
            pe.launcher.tell((pe.pe + 1) % nPes(), "the job was stopped");
            pe.thread.interrupt();
        }
        if (!await(GRACE)) {
            report("some PEs went on after the job was stopped:\n" + describe());
        }
    }

    private boolean await(Duration time) {
        try {
            return running.await(TimeUnit.NANOSECONDS.convert(time), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Says where each PE is, once for PEs that are alike. */
    private String describe() {
        Map<String, List<Integer>> alike = new LinkedHashMap<>();
        pes.forEach(
                pe -> alike.computeIfAbsent(whereIs(pe), _ -> new ArrayList<>()).add(pe.pe));
        StringJoiner text = new StringJoiner("\n");
        alike.forEach((where, members) ->
                text.add("PEs " + members + ":\n" + where.indent(4).stripTrailing()));
        Map<Integer, List<Attendance>> answers = new LinkedHashMap<>();
        pes.forEach(pe -> answers.put(pe.pe, pe.launcher.attendance()));
        Attendance.absences(answers, absent -> absent.size() == 1 ? "PE " + absent.getFirst() : "PEs " + absent)
                .forEach(text::add);
        return text.toString();
    }

    private static String whereIs(PeThread pe) {
        if (!pe.thread.isAlive()) {
            return "ended";
        }
        StringJoiner text = new StringJoiner("\n");
        text.add(pe.launcher.describe().replace(pe.thread.getName(), "main"));
        for (StackTraceElement frame : pe.thread.getStackTrace()) {
            if (frame.getClassName().equals(PeThread.class.getName())) {
                break;
            }
            text.add("  at " + frame);
        }
        return text.toString().strip();
    }

    void report(String text) {
        reports.add(text);
        reportListener.accept(text);
    }

    /** Keeps an exception. It can be the job's failure only if nothing else has ended the job before. */
    synchronized void threw(int pe, Throwable exception) {
        if (thrown.putIfAbsent(pe, exception) == null && (status == null || !suspects.isEmpty())) {
            suspects.add(pe);
            status = 1;
        }
    }

    synchronized void exited(int exitStatus) {
        if (status == null) {
            status = exitStatus;
            complaint = exitStatus == 0 ? null : "it exited with status " + exitStatus;
        }
    }

    private synchronized void fail(int exitStatus, String why) {
        if (status == null) {
            status = exitStatus;
            complaint = why;
        } else if (exitStatus == Outcome.TIMED_OUT) {
            report(why);
            complaint = complaint == null ? why : complaint;
        }
    }

    void ended(PeThread pe) {
        store.breakFences("PE " + pe.pe + " has ended");
        if (pe.launcher.leftOpen()) {
            fail(1, "PE " + pe.pe + " ended without closing its Shmem");
            tellOthers(pe.pe, "it ended without closing");
        } else if (hasThrown(pe.pe)) {
            tellOthers(pe.pe, "it ended with status 1");
        }
        running.countDown();
    }

    private synchronized boolean hasThrown(int pe) {
        return suspects.contains(pe);
    }

    void tellOthers(int failedPe, String how) {
        store.breakFences("PE " + failedPe + " failed: " + how);
        if (firstLoss.compareAndSet(null, new Loss(failedPe, how))) {
            for (PeThread pe : pes) {
                if (pe.pe != failedPe) {
                    pe.launcher.tell(failedPe, how);
                }
            }
        }
    }

    /** Catches up a PE that began to listen after another was lost. */
    void attached(TestLauncher launcher) {
        Loss loss = firstLoss.get();
        if (loss != null && loss.pe != launcher.myPe()) {
            launcher.tell(loss.pe, loss.how);
        }
    }

    synchronized Outcome outcome(String job, List<String> expectedWarnings, List<String> leaks) {
        List<String> problems = new ArrayList<>();
        if (complaint != null) {
            problems.add(complaint);
        }
        for (String report : reports.stream().distinct().toList()) {
            // A note is about a long wait, which a correct program may have too.
            if (!report.startsWith("mca: note: ") && expectedWarnings.stream().noneMatch(report::contains)) {
                problems.add("it reported: " + report);
            }
        }
        for (String expected : expectedWarnings) {
            if (reports.stream().noneMatch(report -> report.contains(expected))) {
                problems.add("no warning contained \"" + expected + "\"");
            }
        }
        leaks.forEach(leak -> problems.add("it leaked " + leak));
        return new Outcome(
                status == null ? 0 : status, failure(job, problems), thrown, reports, leaks, store.lookups());
    }

    private @Nullable Throwable failure(String job, List<String> problems) {
        int culprit = suspects.stream()
                .filter(pe -> !(thrown.get(pe) instanceof PeerFailedException))
                .findFirst()
                .orElse(suspects.isEmpty() ? -1 : suspects.getFirst());
        Throwable exception = thrown.get(culprit);
        if (exception == null) {
            return problems.isEmpty() ? null : new AssertionError(job + " failed: " + String.join("\n", problems));
        }
        problems.addFirst("thrown by PE " + culprit + " of " + job);
        exception.addSuppressed(new Circumstances(String.join("\n", problems)));
        return exception;
    }

    /** Text that is printed with a failure's stack trace. */
    private static final class Circumstances extends Exception {
        private static final long serialVersionUID = 1;

        Circumstances(String text) {
            super(text, null, false, false);
        }
    }
}
