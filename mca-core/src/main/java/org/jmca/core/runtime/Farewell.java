package org.jmca.core.runtime;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import org.jmca.component.SetupException;
import org.jmca.component.select.Selector;
import org.jmca.core.lifecycle.Ending;
import org.jmca.core.lifecycle.Errors;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.net.Notices;
import org.jmca.core.os.Threads;
import org.jmca.core.progress.Poller;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.spi.pmi.Launcher;

/** What a PE does when its job ends early: whom it tells, and how its process ends. */
final class Farewell {
    /** How long peers get to take this PE's last messages. Notices give up on a dead peer sooner. */
    private static final Duration DRAINING = Duration.ofSeconds(3);

    private static final int DEEPEST_CAUSE = 16;

    private final JobState job;
    private final ProgressEngine progress;
    private final Notices notices;
    private final Launcher launcher;
    private final Selector selector;
    private final IntConsumer exit;
    private final Errors errors;
    private final AtomicBoolean exiting = new AtomicBoolean();

    Farewell(
            JobState job,
            ProgressEngine progress,
            Notices notices,
            Launcher launcher,
            Selector selector,
            IntConsumer exit,
            Errors errors) {
        this.job = job;
        this.progress = progress;
        this.notices = notices;
        this.launcher = launcher;
        this.selector = selector;
        this.exit = exit;
        this.errors = errors;
    }

    /** Our own exceptions say all in their message; a program's come with their stack trace. */
    static String explain(Throwable thrown, Errors errors) {
        if (thrown instanceof SetupException || errors.isOurs(thrown)) {
            return "mca: error: " + thrown.getMessage();
        }
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return trace.toString().stripTrailing();
    }

    static void reportAndAbort(Launcher launcher, String text) {
        try {
            launcher.report(text);
            launcher.abort(1);
        } catch (SetupException launcherGone) {
            System.err.println(text);
        }
    }

    /** Reacts to the failure word, on whichever thread has set it. */
    void onEnding(Ending ending) {
        progress.runSoon();
        progress.wakeWaiters();
        if (ending.kind() == Ending.Kind.EXIT && !exiting.getAndSet(true)) {
            // Not a daemon: else the JVM could end with status 0 when the application's threads do.
            Thread thread = new Thread(null, () -> leave(ending.status()), "jmca-exit-" + job.myPe(), 0, false);
            thread.setDaemon(false);
            thread.start();
        }
    }

    /** Waits, but not for long, until peers have what this PE has sent, its notices too. */
    void drain() {
        progress.flush();
        Poller poller = progress.poller();
        // Once the job has ended, other tasks may retry for ever what nobody is going to take.
        Threads.waitUntil(() -> job.ending() == null ? poller.drained() : poller.drained(notices::pending), DRAINING);
    }

    /** Ends the job with that status. It returns only if the process lives on. */
    void exit(int status) {
        job.end(Ending.exit(job.myPe(), status));
        if (!awaitExit()) {
            leave(status);
        }
    }

    /** If some PE has called {@code exit}, waits for the end of this process. */
    boolean awaitExit() {
        Ending ending = job.ending();
        if (ending == null || ending.kind() != Ending.Kind.EXIT) {
            return false;
        }
        Threads.waitUntil(job::hasExitReturned, Duration.ofDays(1));
        return true;
    }

    /** Tells the user of an exception, unless it only echoes a failure that has been told, and fails the job. */
    void announce(Throwable thrown) {
        launcher.programThrew(thrown);
        Ending ending = job.ending();
        if (ending != null && isEcho(thrown)) {
            if (!ending.reported()) {
                announceEnding(ending);
            }
            return;
        }
        String text = explain(thrown, errors);
        if (text.startsWith("mca: error: ") || job.nPes() == 1) {
            reportAndAbort(launcher, text);
        } else {
            // Apart from the trace, so that a launcher can show a trace that all PEs share once.
            launcher.report(text);
            reportAndAbort(
                    launcher,
                    "mca: error: PE " + job.myPe() + " threw "
                            + thrown.getClass().getName());
        }
        job.end(Ending.failure(job.myPe(), "it threw " + thrown, true));
    }

    private void announceEnding(Ending ending) {
        String text = "mca: error: " + ending.message();
        if (ending.pe() == job.myPe()) {
            reportAndAbort(launcher, text);
        } else {
            launcher.report(text);
        }
    }

    private boolean isEcho(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (errors.isOurs(cause)) {
                return true;
            }
        }
        return false;
    }

    /** Memory stays mapped: the application's threads go on using it until the process is gone. */
    private void leave(int status) {
        try {
            drain();
            System.out.flush();
            launcher.exiting(status);
            selector.fini(Launcher.FRAMEWORK);
        } finally {
            exit.accept(status);
            job.exitReturned();
        }
    }
}
