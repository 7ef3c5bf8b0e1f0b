package org.jmca.cli.os;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.jmca.core.os.Libc;
import org.jmca.spi.job.NativeFunction;

/**
 * A job's private folder in {@code TMPDIR}. That name may be too long for a socket, hold the class path's separator or
 * not fit the locale. PEs then get paths that lead through this process's descriptors in {@code /proc}.
 */
public final class JobFolder {
    /** A Unix socket's path has at most 107 bytes, and this leaves room for the socket's own name. */
    private static final int MAX_PLAIN_LENGTH = 96;

    private static final int OWNER_ONLY = 0700;
    private static final int MFD_CLOEXEC = 1;

    private final String parent;
    private final String name;

    private JobFolder(String parent, String name) {
        this.parent = parent;
        this.name = name;
    }

    /** Makes a new folder, which the caller must have removed. */
    public static JobFolder create() {
        String variable = OwnProcess.environment().getOrDefault("TMPDIR", "");
        String parent = variable.isEmpty() ? "/tmp" : variable;
        // Creation fails if the name is taken, so it need not be unpredictable, and a SecureRandom is slow to start.
        String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
        JobFolder folder = new JobFolder(parent, parent + "/mca-" + unique);
        try (Arena arena = Arena.ofConfined()) {
            long result = NativeFunction.ofInt("mkdir").call(RawText.allocate(arena, folder.name), OWNER_ONLY);
            if (result < 0) {
                throw folder.unusable(Libc.describe(result));
            }
        }
        return folder;
    }

    /** The folder's real path, as {@link RawText}. */
    public String name() {
        return name;
    }

    /** A path to which a socket in this folder can be bound. */
    public Path socket() {
        if (isPlain()) {
            return Path.of(name, "pmi");
        }
        try (Arena arena = Arena.ofConfined()) {
            return throughProc(Libc.OPEN.call(RawText.allocate(arena, name), Descriptors.O_CLOEXEC))
                    .resolve("pmi");
        }
    }

    /** Keeps a jar for the length of the job, and returns a path that can stand in a class path. */
    public Path storeJar(byte[] content) {
        try (Arena arena = Arena.ofConfined()) {
            // A JVM resolves the links in its class path and would come back to the real name. A memory file has none.
            Path jar = isPlain()
                    ? Path.of(name, "classes.jar")
                    : throughProc(Libc.MEMFD_CREATE.call(RawText.allocate(arena, "classes.jar"), MFD_CLOEXEC));
            return Files.write(jar, content);
        } catch (IOException e) {
            throw unusable(String.valueOf(e.getMessage()));
        }
    }

    /** Removes the folder while it is still empty. */
    public void delete() {
        try (Arena arena = Arena.ofConfined()) {
            NativeFunction.ofInt("rmdir").call(RawText.allocate(arena, name));
        }
    }

    /** The error for a file that cannot be made here. */
    public CommandException unusable(String cause) {
        return CommandException.failure("cannot keep the job's files in " + parent + ": " + cause
                + ". Set TMPDIR to a folder that exists, is writable and has free space.");
    }

    private boolean isPlain() {
        for (int i = 0; i < name.length(); i++) {
            if (name.charAt(i) == ':' || name.charAt(i) > '~') {
                return false;
            }
        }
        return name.startsWith("/") && name.length() <= MAX_PLAIN_LENGTH;
    }

    /** The descriptor stays open until this process ends. */
    private Path throughProc(long descriptor) {
        if (descriptor < 0) {
            throw unusable(Libc.describe(descriptor));
        }
        return Path.of("/proc/" + ProcessHandle.current().pid() + "/fd/" + descriptor);
    }
}
