package org.jmca.core.profile;

import java.nio.file.Path;
import org.jmca.component.SetupException;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * One PE's profiler. A call is timed by {@code try (var _ = profiler.begin(...))}. With no recording that is one read of
 * a field, and the result is null.
 */
public final class Profiler {
    /** Flight Recorder sets this once it writes to disk. Asking the recorder itself would load it in every job. */
    static final String REPOSITORY_PROPERTY = "jdk.jfr.repository";

    /** Null unless a recording runs. */
    volatile @Nullable Tally tally;

    private volatile boolean looking;
    private @Nullable Identity identity;
    private @Nullable Recorder recorder;
    private long origin;
    private boolean closed;

    /** Begins a call that concerns no one PE. */
    public @Nullable Call begin(Activity activity) {
        Tally current = tally;
        return current == null ? null : current.begin(activity);
    }

    /** Begins a put, or an atomic. */
    public @Nullable Call put(int pe, long bytes) {
        Tally current = tally;
        return current == null ? null : current.begin(Activity.TRANSFER).puts(pe, bytes);
    }

    /** Begins a get. */
    public @Nullable Call get(int pe, long bytes) {
        Tally current = tally;
        return current == null ? null : current.begin(Activity.TRANSFER).gets(pe, bytes);
    }

    /** Notes that this thread starts an async call, whose future must then complete through the result. */
    public @Nullable WatchedCall watch(AsyncCall started) {
        Tally current = tally;
        return current == null ? null : current.watch(started);
    }

    /** The call that this thread is in. */
    public @Nullable Call current() {
        Tally current = tally;
        return current == null ? null : current.callInProgress();
    }

    /** Begins a stretch in which a call runs the application's handlers, which count as computing. */
    public Call.@Nullable Handling handling() {
        Call call = current();
        return call == null ? null : call.beginHandling();
    }

    /** Counts bytes that go to a PE. */
    public void sent(int pe, long bytes) {
        Tally current = tally;
        if (current != null) {
            current.traffic.add(pe, bytes, false);
        }
    }

    /**
     * Does the slow part of the set-up, before the PEs meet.
     *
     * @param folder where this PE's own recording goes, or empty for none
     */
    public synchronized void prepare(Identity who, String folder) {
        identity = who;
        if (!folder.isEmpty()) {
            if (ModuleLayer.boot().findModule("jdk.jfr").isEmpty()) {
                throw new SetupException("profile_dir needs Flight Recorder, but this JVM runs without the module"
                        + " jdk.jfr; use a full JDK, or add it with --add-modules jdk.jfr");
            }
            recorder = new Recorder(this, who, Path.of(folder));
        } else if (isRecording()) {
            recorder = new Recorder(this, who, null);
        }
    }

    /** Notes that all PEs have just met. Times count from here, so that the hosts' clocks need not agree. */
    public synchronized void start() {
        origin = System.nanoTime();
        if (recorder != null) {
            recorder.start(origin);
        } else {
            looking = true;
        }
    }

    /** Joins a recording that was started after the job, as with jcmd. It never waits, so progress context may call it. */
    public void lookForRecording() {
        if (looking && isRecording()) {
            looking = false;
            try {
                Threads.start(Threads.daemon("jmca-profile", this::joinRecording));
            } catch (SetupException noThread) {
                looking = true;
            }
        }
    }

    /** Records the totals, and writes this PE's recording. It may be repeated. */
    public synchronized void close() {
        closed = true;
        looking = false;
        Recorder closing = recorder;
        if (closing == null) {
            return;
        }
        recorder = null;
        // A framework cancels a task by an interrupt, which would close the recording's file as it is written.
        boolean interrupted = Thread.interrupted();
        try {
            closing.close();
        } catch (OutOfMemoryError noRoom) {
            // The rest of the stack must still be released. The report says that this recording stops early.
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private synchronized void joinRecording() {
        if (!closed && identity != null) {
            recorder = new Recorder(this, identity, null);
            recorder.start(origin);
        }
    }

    private static boolean isRecording() {
        return System.getProperty(REPOSITORY_PROPERTY) != null;
    }
}
