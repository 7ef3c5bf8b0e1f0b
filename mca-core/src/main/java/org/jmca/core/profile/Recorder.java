package org.jmca.core.profile;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jmca.component.SetupException;
import org.jspecify.annotations.Nullable;

/**
 * Joins one PE to Flight Recorder: its calls are counted while any recording runs, and each chunk of that ends with the
 * totals. Flight Recorder calls this with its own locks held, so this calls it with none.
 */
final class Recorder implements FlightRecorderListener {
    private final Profiler profiler;
    private final Identity identity;
    private final long run;
    private final @Nullable ProfileRecording own;
    private final Runnable totalsHook = this::recordTotals;
    private final Runnable trafficHook = this::recordTraffic;
    private final RecordingWatch watch = new RecordingWatch(Recorder::anyRecordingRuns, this::follow);
    private volatile long origin;
    private volatile boolean started;
    private volatile boolean closed;

    /** With a folder, it starts a recording of its own. */
    Recorder(Profiler profiler, Identity identity, @Nullable Path folder) {
        this.profiler = profiler;
        this.identity = identity;
        this.run = identity.run();
        if (folder != null) {
            ProfileFolder.create(folder);
        }
        loadClasses();
        this.own = folder == null ? null : new ProfileRecording(folder, identity, run);
        FlightRecorder.addPeriodicEvent(TotalEvent.Summary.class, totalsHook);
        FlightRecorder.addPeriodicEvent(TotalEvent.PeerTraffic.class, trafficHook);
        FlightRecorder.addListener(this);
    }

    void start(long jobStart) {
        origin = jobStart;
        started = true;
        watch.refresh();
    }

    void close() {
        started = false;
        closed = true;
        Tally tally = profiler.tally;
        try {
            if (tally != null) {
                Snapshot.recordAll(tally, identity, true, true);
            }
        } finally {
            // Only now: until then a shutdown that stops the recording must find the totals.
            stopCounting();
            FlightRecorder.removeListener(this);
            FlightRecorder.removePeriodicEvent(totalsHook);
            FlightRecorder.removePeriodicEvent(trafficHook);
            if (own != null) {
                own.close();
            }
        }
    }

    @Override
    public void recordingStateChanged(Recording recording) {
        watch.refresh();
    }

    private static boolean anyRecordingRuns() {
        return FlightRecorder.getFlightRecorder().getRecordings().stream()
                .anyMatch(each -> each.getState() == RecordingState.RUNNING);
    }

    private synchronized void follow(boolean recording) {
        if (!recording) {
            stopCounting();
        } else if (started && profiler.tally == null) {
            startCounting();
        }
    }

    private void startCounting() {
        Tally tally = newTally(origin, System.nanoTime() - origin);
        try {
            tally.lookout.start();
            profiler.tally = tally;
        } catch (SetupException noThread) {
            identity.note().accept("PE " + tally.pe + " records no profile: " + noThread.getMessage());
        }
    }

    private synchronized void stopCounting() {
        Tally tally = profiler.tally;
        profiler.tally = null;
        if (tally != null) {
            tally.close();
        }
    }

    private void recordTotals() {
        Tally tally = profiler.tally;
        if (tally != null) {
            // Under the monitor, or a copy that follows the last totals might say that the PE goes on.
            synchronized (tally) {
                Snapshot.recordAll(tally, identity, closed || own == null || !own.isSaving(), closed);
            }
        }
    }

    private void recordTraffic() {
        Tally tally = profiler.tally;
        if (tally != null) {
            Snapshot.recordTraffic(tally);
        }
    }

    private Tally newTally(long start, long since) {
        return new Tally(run, identity.job().myPe(), identity.job().nPes(), start, since);
    }

    /**
     * Else the first call of each kind would take many milliseconds longer, and its PE would seem late. And for an
     * event that is loaded once the recording runs, Flight Recorder encodes all its types anew, in the middle of the
     * job.
     */
    private void loadClasses() {
        for (Class<? extends PeEvent> family : List.of(CallEvent.class, TotalEvent.class)) {
            Stream.of(family.getDeclaredClasses())
                    .filter(family::isAssignableFrom)
                    .forEach(event -> FlightRecorder.register(event.asSubclass(family)));
        }
        Tally scratch = newTally(System.nanoTime(), 0);
        scratch.rehearse();
        AsyncRehearsal.run(scratch);
        Snapshot.recordTraffic(scratch);
    }
}
