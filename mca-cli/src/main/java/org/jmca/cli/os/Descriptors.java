package org.jmca.cli.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jmca.core.os.Libc;
import org.jmca.spi.job.NativeFunction;

/** Calls on plain file descriptors. Java's streams can neither be polled nor say which error they met. */
public final class Descriptors {
    public static final int INPUT = 0;
    public static final int OUTPUT = 1;
    public static final int ERRORS = 2;

    static final int O_CLOEXEC = 0x80000;

    private static final int O_RDWR = 2;
    private static final int F_SETFD = 2;
    private static final int FD_CLOEXEC = 1;
    private static final short POLLIN = 1;
    private static final short POLLOUT = 4;
    private static final long POLLFD_BYTES = 8;
    private static final long POLLFD_EVENTS = 4;
    private static final long POLLFD_RETURNED = 6;

    private static final NativeFunction PIPE2 = NativeFunction.ofInt("pipe2");
    private static final NativeFunction POLL = NativeFunction.ofInt("poll");
    private static final NativeFunction ISATTY = NativeFunction.ofInt("isatty");

    private Descriptors() {}

    /** The two ends of a pipe. A child gets neither unless it is handed one. */
    public record Pipe(int readEnd, int writeEnd) {}

    public static Pipe pipe() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ends = arena.allocate(JAVA_INT, 2);
            checked(PIPE2.call(ends.address(), O_CLOEXEC), "make a pipe");
            return new Pipe(ends.getAtIndex(JAVA_INT, 0), ends.getAtIndex(JAVA_INT, 1));
        }
    }

    public static int openNull() {
        try (Arena arena = Arena.ofConfined()) {
            return checked(Libc.OPEN.call(RawText.allocate(arena, "/dev/null"), O_RDWR | O_CLOEXEC), "open /dev/null");
        }
    }

    public static void close(int descriptor) {
        Libc.CLOSE.call(descriptor);
    }

    public static boolean isTerminal(int descriptor) {
        return ISATTY.call(descriptor) == 1;
    }

    /** Keeps from children all that is open now but the three standard streams. The JDK's own would be inherited. */
    public static void hideFromChildren() {
        for (String name : open()) {
            int descriptor = Integer.parseInt(name);
            if (descriptor > ERRORS) {
                Libc.FCNTL.call(descriptor, F_SETFD, FD_CLOEXEC);
            }
        }
    }

    /** Writes all the bytes, also to a descriptor that another process has made non-blocking. Returns 0 or -errno. */
    public static long write(int descriptor, byte[] bytes, int offset, int length) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment copy = arena.allocate(length);
            MemorySegment.copy(bytes, offset, copy, JAVA_BYTE, 0, length);
            for (long done = 0; done < length; ) {
                long count = Libc.WRITE.call(descriptor, copy.address() + done, length - done);
                if (count == -NativeFunction.EAGAIN) {
                    poll(new int[] {descriptor}, POLLOUT, -1);
                } else if (count < 0) {
                    return count;
                } else {
                    done += count;
                }
            }
            return 0;
        }
    }

    /** Waits, for ever if the time is -1, and says which descriptors can be read or have ended. Negative ones are skipped. */
    public static boolean[] awaitReadable(int[] descriptors, int millis) {
        return poll(descriptors, POLLIN, millis);
    }

    private static boolean[] poll(int[] descriptors, short event, int millis) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment entries = arena.allocate(POLLFD_BYTES * descriptors.length, Integer.BYTES);
            for (int i = 0; i < descriptors.length; i++) {
                entries.set(JAVA_INT, i * POLLFD_BYTES, descriptors[i]);
                entries.set(JAVA_SHORT, i * POLLFD_BYTES + POLLFD_EVENTS, event);
            }
            POLL.call(entries.address(), descriptors.length, millis);
            boolean[] ready = new boolean[descriptors.length];
            for (int i = 0; i < ready.length; i++) {
                ready[i] = entries.get(JAVA_SHORT, i * POLLFD_BYTES + POLLFD_RETURNED) != 0;
            }
            return ready;
        }
    }

    static String[] open() {
        String[] names = new File("/proc/self/fd").list();
        if (names == null) {
            throw CommandException.failure("cannot list /proc/self/fd. If too many files are open, raise ulimit -n.");
        }
        return names;
    }

    static int checked(long result, String action) {
        if (result < 0) {
            throw CommandException.failure("cannot " + action + ": " + Libc.describe(result));
        }
        return (int) result;
    }
}
