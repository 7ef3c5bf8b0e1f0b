package org.jmca.core.profile;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jmca.component.SetupException;
import org.jmca.core.os.Threads;

/**
 * The recording that {@code profile_dir} asks for. It is written when the PE closes or its JVM shuts down, and from
 * time to time before, for a PE that is killed.
 */
final class ProfileRecording {
    /** Older chunks are dropped beyond this size. Each chunk ends with the totals of the whole job. */
    private static final long MOST_BYTES = 4 << 20;

    private static final Duration FIRST_SAVE = Duration.ofSeconds(5);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration SHUTDOWN_PATIENCE = Duration.ofSeconds(30);

    private final ProfileFolder folder;
    private final Identity identity;
    private final Recording recording;
    private final Thread saver = Threads.daemon("jmca-profile", this::saveRegularly);
    private final Thread shutdownHook = Threads.daemon("jmca-profile-exit", this::publishLast);
    private final CountDownLatch ended = new CountDownLatch(1);
    private boolean published;
    private boolean complained;

    ProfileRecording(Path destination, Identity identity, long run) {
        this.identity = identity;
        try {
            recording = new Recording();
        } catch (IllegalStateException e) {
            throw new SetupException("profile_dir needs Flight Recorder, which cannot start: " + e.getMessage());
        }
        // JMCA's events are on by default. The JDK's are off, among them those with the environment and the arguments.
        recording.setName("JMCA PE " + identity.job().myPe());
        recording.enable(ProfileFolder.SAMPLE_EVENT).withPeriod(ProfileFolder.SAMPLING);
        recording.enable(ProfileFolder.COLLECTION_EVENT);
        recording.setMaxSize(MOST_BYTES);
        recording.start();
        folder = new ProfileFolder(destination, identity, run);
        try {
            recording.setDestination(folder.begin());
            Runtime.getRuntime().addShutdownHook(shutdownHook);
            Threads.start(saver);
        } catch (IOException e) {
            recording.close();
            throw folder.unusable(e);
        }
    }

    /** Whether this thread is writing a recording that goes on. */
    boolean isSaving() {
        return Thread.currentThread().equals(saver);
    }

    void close() {
        try {
            recording.stop();
        } catch (IllegalStateException stopped) {
            // The JVM is shutting down, or the user has stopped it. Either writes it as stop does.
        }
        publishLast();
        Threads.waitUntil(() -> !saver.isAlive(), SHUTDOWN_PATIENCE);
        try {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        } catch (IllegalStateException shuttingDown) {
            // The hook finds nothing left to do.
        }
    }

    private void saveRegularly() {
        try {
            long pause = FIRST_SAVE.toMillis();
            while (!ended.await(pause, TimeUnit.MILLISECONDS)) {
                save();
                pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis());
            }
        } catch (InterruptedException e) {
            // The recording is still written at the end.
        }
    }

    private synchronized void save() {
        try {
            if (!published) {
                folder.publishCopy(recording);
            }
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            if (recording.getState() == RecordingState.RUNNING) {
                complain(e);
            }
        }
    }

    /** At a shutdown, Flight Recorder's own hook stops the recording. It closes one that it has written out. */
    private synchronized void publishLast() {
        if (published) {
            return;
        }
        published = true;
        ended.countDown();
        try {
            Threads.waitUntil(() -> recording.getState() != RecordingState.RUNNING, SHUTDOWN_PATIENCE);
            Threads.waitUntil(() -> recording.getState() == RecordingState.CLOSED, FIRST_SAVE);
            folder.publishLast();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            complain(e);
        } finally {
            recording.close();
        }
    }

    private void complain(Throwable cause) {
        if (!complained) {
            complained = true;
            identity.note()
                    .accept("PE " + identity.job().myPe() + " cannot write its profile to " + folder + ": " + cause);
        }
    }
}
