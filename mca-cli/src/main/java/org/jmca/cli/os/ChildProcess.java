package org.jmca.cli.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jmca.core.os.Libc;
import org.jmca.spi.job.NativeFunction;

/** A process that this one started. {@link ProcessBuilder} would change the bytes that the locale cannot encode. */
public final class ChildProcess {
    /** A shell's status for a process that a signal ended is this plus the signal's number. */
    public static final int SIGNAL_BASE = 128;

    private static final int RUNNING = -1;
    private static final int ENOEXEC = 8;
    private static final int SIGCHLD = 17;
    private static final int SIG_DFL = 0;
    private static final int POSIX_SPAWN_SETSIGMASK = 8;

    /** More than any C library needs for its file actions, its attributes or a set of signals. */
    private static final int OPAQUE_BYTES = 1024;

    private static final NativeFunction SPAWN = NativeFunction.ofInt("posix_spawnp");
    private static final NativeFunction INIT_ACTIONS = NativeFunction.ofInt("posix_spawn_file_actions_init");
    private static final NativeFunction ADD_DUP2 = NativeFunction.ofInt("posix_spawn_file_actions_adddup2");
    private static final NativeFunction DESTROY_ACTIONS = NativeFunction.ofInt("posix_spawn_file_actions_destroy");
    private static final NativeFunction INIT_ATTRIBUTES = NativeFunction.ofInt("posix_spawnattr_init");
    private static final NativeFunction SET_FLAGS = NativeFunction.ofInt("posix_spawnattr_setflags");
    private static final NativeFunction SET_MASK = NativeFunction.ofInt("posix_spawnattr_setsigmask");
    private static final NativeFunction SIGNAL = NativeFunction.ofLong("signal");
    private static final NativeFunction WAITPID = NativeFunction.ofInt("waitpid");
    private static final NativeFunction ACCESS = NativeFunction.ofInt("access");
    private static final int F_OK = 0;
    private static final int X_OK = 1;

    private final int pid;
    private volatile int status = RUNNING;

    private ChildProcess(int pid) {
        this.pid = pid;
    }

    /** Whether the path names an executable that is no folder. */
    public static boolean canRun(String path) {
        try (Arena arena = Arena.ofConfined()) {
            return ACCESS.call(RawText.allocate(arena, path), X_OK) == 0
                    && ACCESS.call(RawText.allocate(arena, path + "/"), F_OK) != 0;
        }
    }

    /** Starts a command with the three descriptors as its standard input, output and error. */
    public static ChildProcess start(List<String> command, Map<String, String> environment, int... streams) {
        // If our own parent has it ignored, the kernel throws exit statuses away.
        SIGNAL.call(SIGCHLD, SIG_DFL);
        long result = spawn(command, environment, streams);
        if (result == -ENOEXEC) {
            // A shell runs a script that has no "#!" line, and so does execvp.
            List<String> throughShell = new ArrayList<>(List.of("/bin/sh", "-c", "exec \"$@\"", "sh"));
            throughShell.addAll(command);
            result = spawn(throughShell, environment, streams);
        }
        if (result == -NativeFunction.EAGAIN) {
            throw JobLimits.outOfThreads();
        }
        if (result < 0) {
            throw CommandException.failure("cannot run " + command.getFirst() + ": " + Libc.describe(result));
        }
        return new ChildProcess((int) result);
    }

    /** Returns the process id, or -errno. */
    private static long spawn(List<String> command, Map<String, String> environment, int[] streams) {
        try (Arena arena = Arena.ofConfined()) {
            long actions = opaque(arena);
            INIT_ACTIONS.call(actions);
            for (int stream = 0; stream < streams.length; stream++) {
                if (streams[stream] != stream) {
                    ADD_DUP2.call(actions, streams[stream], stream);
                }
            }
            // The JVM blocks SIGQUIT in its threads, and a child would inherit that.
            long attributes = opaque(arena);
            INIT_ATTRIBUTES.call(attributes);
            SET_MASK.call(attributes, opaque(arena));
            SET_FLAGS.call(attributes, POSIX_SPAWN_SETSIGMASK);
            MemorySegment pid = arena.allocate(JAVA_INT);
            long errno = SPAWN.callOnce(
                    pid.address(),
                    RawText.allocate(arena, command.getFirst()),
                    actions,
                    attributes,
                    RawText.allocate(arena, command),
                    RawText.allocate(arena, environment));
            DESTROY_ACTIONS.call(actions);
            return errno == 0 ? pid.get(JAVA_INT, 0) : -errno;
        }
    }

    private static long opaque(Arena arena) {
        return arena.allocate(OPAQUE_BYTES, Long.BYTES).address();
    }

    public int pid() {
        return pid;
    }

    /** Waits for its end. Only one thread may call this, and only once. */
    public void awaitExit() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment word = arena.allocate(JAVA_INT);
            Descriptors.checked(WAITPID.call(pid, word.address(), 0), "wait for process " + pid);
            int signal = word.get(JAVA_INT, 0) & 0x7f;
            status = signal != 0 ? SIGNAL_BASE + signal : (word.get(JAVA_INT, 0) >> 8) & 0xff;
        }
    }

    /** Its status as a shell gives it, once {@link #awaitExit} has returned. */
    public int exitStatus() {
        return status;
    }

    /** The process and all below it, or nothing once it has ended. */
    public List<ProcessHandle> family() {
        List<ProcessHandle> family = new ArrayList<>();
        handle().ifPresent(process -> {
            family.add(process);
            family.addAll(process.descendants().toList());
        });
        return family;
    }

    /** Nothing once it has ended, since its id may then be another's. */
    public Optional<ProcessHandle> handle() {
        return status == RUNNING ? ProcessHandle.of(pid) : Optional.empty();
    }
}
