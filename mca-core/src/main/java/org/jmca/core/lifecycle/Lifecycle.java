package org.jmca.core.lifecycle;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;
import org.jmca.component.SetupException;
import org.jmca.core.os.Threads;
import org.jmca.spi.pmi.Launcher;
import org.jspecify.annotations.Nullable;

/**
 * A PE's state machine. Its state is a {@link Phase} and an optional {@link Ending}, and every change of phase is made
 * here.
 *
 * <pre>
 * STARTING --started--&gt; RUNNING --close--&gt; CLOSING --all PEs close--&gt; PARTING --all know it--&gt; CLOSED
 *     |                    |                  |
 *     +--------------------+------------------+--close, with an ending set--&gt; ABANDONED
 * </pre>
 *
 * The first of these sets the ending, in any phase before the last:
 *
 * <ul>
 *   <li>this PE fails: {@link #abort}, {@link #exitAfter}, {@link #closeAfter}, {@link #callbackThrew}, {@link
 *       JobState#fail}, or an Error that cut a call short;
 *   <li>a transport or the launcher loses a peer: {@link JobState#peerFailed};
 *   <li>a wait finds that it can never end: {@link Ending#deadlock};
 *   <li>this PE calls {@link #exit};
 *   <li>a peer's notice of one of those arrives.
 * </ul>
 *
 * From then on every wait throws, and the notice is passed on to other PEs. An {@code exit} also ends the process.
 */
public final class Lifecycle {
    private final JobState job;
    private final Layers layers;
    private final Launcher launcher;
    private final FailureReporter reporter;
    private final IntConsumer exit;
    private final AtomicBoolean exiting = new AtomicBoolean();
    private final ReentrantLock closing = new ReentrantLock();
    private volatile boolean showsExceptions;
    private volatile @Nullable Throwable shown;

    /** With {@code exit} it ends the process. If that returns, as after a rendezvous, the PE's calls throw instead. */
    public Lifecycle(JobState job, Layers layers, Launcher launcher, FailureReporter reporter, IntConsumer exit) {
        this.job = job;
        this.layers = layers;
        this.launcher = launcher;
        this.reporter = reporter;
        this.exit = exit;
    }

    /** Begins to act on an ending, one that has been set already too. */
    public void starting() {
        job.onEnding(this::onEnding);
    }

    /** Notes that the layers are composed, and messages move. */
    public void started() {
        job.enter(Phase.RUNNING);
    }

    /** Closes together with the other PEs, or alone if the job has ended. It may be repeated. */
    public void close() {
        closing.lock();
        try {
            if (!job.phase().isReleased()) {
                closeOnce();
            }
        } finally {
            closing.unlock();
        }
    }

    /** Fails the job, and leaves this process alive. */
    public void abort(String how) {
        job.fail(how);
        layers.drain();
    }

    /** Notes that {@code Shmem.run} runs the program, so that showing its exceptions is up to JMCA. */
    public void showExceptions() {
        showsExceptions = true;
    }

    /**
     * Fails the job because application code that JMCA has called has thrown. The exception is shown first, since the
     * program may catch it, and the other PEs would otherwise tell of it too.
     */
    public void callbackThrew(String callback, Throwable thrown) {
        try {
            if (showsExceptions && job.ending() == null) {
                reporter.callbackThrew(callback, thrown, job);
                shown = thrown;
            }
        } finally {
            job.fail(callback + " threw " + thrown);
        }
    }

    /** Ends every process of the job. It throws if this one lives on. */
    public void exit(int status) {
        job.checkOpen();
        Ending own = Ending.exit(job.myPe(), status);
        job.end(own);
        if (!awaitExit()) {
            leave(status);
        }
        throw job.error(own.message());
    }

    /** Throws if the job has failed, though a program may have caught that, and closed. */
    public void checkNoFailure() {
        Ending ending = job.ending();
        if (ending != null && ending.kind() != Ending.Kind.EXIT && !job.phase().isJobComplete()) {
            throw job.error(ending.message());
        }
    }

    /** Ends the job with status 1 because of an exception, or lets an {@code exit} that caused it take its course. */
    public void exitAfter(Throwable thrown) {
        if (awaitExit()) {
            close();
            return;
        }
        try {
            show(thrown);
        } finally {
            job.fail("it threw " + thrown);
            closeAndExit();
        }
    }

    /** Closes after a task that has returned. It throws if the job has ended early, though the task may have caught that. */
    public void finish() {
        if (awaitExit()) {
            throw job.error(Objects.requireNonNull(job.ending()).message());
        }
        checkNoFailure();
        close();
    }

    /** Fails the job because a task has thrown, closes, and leaves this process alive unless a PE has called exit. */
    public void closeAfter(Throwable thrown) {
        try {
            if (!awaitExit()) {
                job.fail("it threw " + thrown);
            }
            close();
        } catch (RuntimeException alsoFailed) {
            thrown.addSuppressed(alsoFailed);
        }
    }

    private void closeOnce() {
        try {
            if (job.ending() == null) {
                closeTogether();
            }
        } catch (RuntimeException | Error e) {
            failToClose(e);
            throw e;
        } finally {
            release();
        }
    }

    /** A program's mistake is shown before the job fails, or the other PEs would tell of it too. */
    private void failToClose(Throwable thrown) {
        try {
            if (showsExceptions
                    && thrown instanceof RuntimeException
                    && !reporter.errors().isOurs(thrown)) {
                show(thrown);
            }
        } finally {
            job.fail("it could not close: " + thrown.getMessage());
        }
    }

    private void show(Throwable thrown) {
        launcher.programThrew(thrown);
        if (!thrown.equals(shown)) {
            reporter.programThrew(thrown, job);
            shown = thrown;
        }
    }

    private void closeTogether() {
        layers.completeWork();
        job.enter(Phase.CLOSING);
        layers.wakeAll();
        layers.meetToClose();
        job.enter(Phase.PARTING);
        try {
            layers.part();
        } catch (RuntimeException e) {
            // All work is complete, so a peer that has gone in a hurry did no harm.
            if (job.ending() == null) {
                throw e;
            }
        }
    }

    private void release() {
        Phase reached = job.phase();
        try {
            if (reached != Phase.STARTING) {
                layers.refuseWork();
                layers.drain();
            }
        } finally {
            job.enter(reached == Phase.PARTING ? Phase.CLOSED : Phase.ABANDONED);
            layers.release();
        }
    }

    private void closeAndExit() {
        try {
            close();
        } finally {
            exit.accept(1);
        }
    }

    /** Runs on whichever thread has set the ending, perhaps twice. */
    private void onEnding(Ending ending) {
        layers.wakeAll();
        if (ending.kind() == Ending.Kind.EXIT && !exiting.getAndSet(true)) {
            // Not a daemon: else the JVM could end with status 0 when the application's threads do.
            Thread thread = new Thread(null, () -> leave(ending.status()), "jmca-exit-" + job.myPe(), 0, false);
            thread.setDaemon(false);
            try {
                Threads.start(thread);
            } catch (SetupException noThread) {
                // The process is ending anyway, so this thread may as well do it.
                leave(ending.status());
            }
        }
    }

    /** If some PE has called {@code exit}, waits for the end of this process. */
    private boolean awaitExit() {
        Ending ending = job.ending();
        if (ending == null || ending.kind() != Ending.Kind.EXIT) {
            return false;
        }
        Threads.waitUntil(job::hasExitReturned, Duration.ofDays(1));
        return true;
    }

    /** Memory stays mapped: the application's threads go on using it until the process is gone. */
    private void leave(int status) {
        try {
            layers.drain();
            // The launcher comes last, since it may end the job's processes once it knows the status.
            job.whileExiting(layers::closeComponents);
            System.out.flush();
            job.profiler().close();
            launcher.exiting(status);
            layers.leaveLauncher();
        } finally {
            exit.accept(status);
            job.exitReturned();
        }
    }
}
