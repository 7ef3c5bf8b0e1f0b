package org.jmca.core.profile;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.jmca.component.SetupException;
import org.jspecify.annotations.Nullable;

/** One PE's files in {@code profile_dir}. No file that was there is overwritten: it moves into a folder of its own. */
public final class ProfileFolder {
    /** The JDK's event with a sample of a running thread's stack. */
    public static final String SAMPLE_EVENT = "jdk.ExecutionSample";

    /** The time between two of those. */
    static final Duration SAMPLING = Duration.ofMillis(20);

    static final String COLLECTION_EVENT = "jdk.GarbageCollection";

    private static final Pattern RECORDING = Pattern.compile("pe-(\\d{1,9})\\.jfr");

    private final Path folder;
    private final int pe;
    private final int nPes;
    private final long run;
    private final Path file;
    private final Path repository;
    private @Nullable Object ownFileKey;

    /** A recording must be running, for Flight Recorder has no working folder before. */
    ProfileFolder(Path folder, Identity identity, long run) {
        this.repository = Path.of(System.getProperty(Profiler.REPOSITORY_PROPERTY));
        this.folder = folder.toAbsolutePath();
        this.pe = identity.job().myPe();
        this.nPes = identity.job().nPes();
        this.run = run;
        this.file = this.folder.resolve("pe-" + pe + ".jfr");
    }

    /** Makes the folder if it is missing, and throws a {@link SetupException} if it cannot hold a profile. */
    public static void create(Path folder) {
        try {
            Files.createDirectories(folder);
        } catch (FileAlreadyExistsException e) {
            throw unusable(folder, e.getFile() + " is not a folder");
        } catch (IOException e) {
            throw unusable(folder, e.toString());
        }
        if (!Files.isWritable(folder)) {
            throw unusable(folder, "it is not writable");
        }
    }

    @Override
    public String toString() {
        return folder.toString();
    }

    /** Clears the way for this run, and returns where Flight Recorder is to write at the end. */
    Path begin() throws IOException {
        setAside(file);
        if (pe == 0) {
            setAsideLargerJob();
        }
        return createPrivate(unfiltered("last"));
    }

    void publishCopy(Recording running) throws IOException {
        Path raw = createPrivate(unfiltered("copy"));
        try {
            running.dump(raw);
            publish(raw);
        } finally {
            Files.deleteIfExists(raw);
        }
    }

    void publishLast() throws IOException {
        try {
            publish(unfiltered("last"));
        } finally {
            Files.deleteIfExists(unfiltered("last"));
        }
    }

    SetupException unusable(IOException cause) {
        return unusable(folder, cause.toString());
    }

    private static SetupException unusable(Path folder, String why) {
        return new SetupException("cannot write a profile to " + folder + ": " + why + ". Name a writable folder.");
    }

    /**
     * All recordings of a JVM get the same events. So the raw file may hold other PEs', and whatever a recording of the
     * user's has turned on, such as the environment with its secrets.
     */
    private void publish(Path raw) throws IOException {
        Path filtered = folder.resolve("." + scratchName("part"));
        try {
            try (RecordingFile events = new RecordingFile(raw)) {
                events.write(filtered, this::belongs);
            }
            if (Files.exists(file) && !Objects.equals(ownFileKey, keyOf(file))) {
                setAside(file);
            }
            Files.move(filtered, file, StandardCopyOption.ATOMIC_MOVE);
            ownFileKey = keyOf(file);
        } finally {
            Files.deleteIfExists(filtered);
        }
    }

    private boolean belongs(RecordedEvent event) {
        String type = event.getEventType().getName();
        if (type.startsWith("org.jmca.") && event.hasField("run")) {
            return event.getLong("run") == run && event.getInt("pe") == pe;
        }
        return type.equals(SAMPLE_EVENT) || type.equals(COLLECTION_EVENT);
    }

    private void setAsideLargerJob() throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path found : files) {
                Matcher name = RECORDING.matcher(found.getFileName().toString());
                if (name.matches() && Integer.parseInt(name.group(1)) >= nPes) {
                    setAside(found);
                }
            }
        }
    }

    private void setAside(Path old) throws IOException {
        if (!Files.exists(old, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        // Only another job that writes here at the same time makes a second attempt necessary.
        for (int attempt = 1; ; attempt++) {
            Path before = folder.resolve("before-" + Long.toHexString(run) + (attempt == 1 ? "" : "-" + attempt));
            Path target = Files.createDirectories(before).resolve(old.getFileName());
            if (!Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
                Files.move(old, target);
                return;
            }
        }
    }

    /**
     * A killed PE leaves such a file behind, so it must not be in the folder that users pass on. It lies beside Flight
     * Recorder's own working folder, which holds the same events, but is emptied as the JVM shuts down.
     */
    private Path unfiltered(String role) {
        return repository.resolveSibling("jmca-" + scratchName(role));
    }

    private String scratchName(String role) {
        return "pe-" + pe + "-" + Long.toHexString(run) + "." + role;
    }

    private static Path createPrivate(Path path) throws IOException {
        return Files.createFile(
                path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }

    private static @Nullable Object keyOf(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    }
}
