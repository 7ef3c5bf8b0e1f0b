package org.jmca.spi.job;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Objects;

/**
 * A C function whose arguments are integers or pointers. Nothing checks them: a wrong one can crash the JVM.
 *
 * <p>Linking a signature costs milliseconds, so all functions share a few, each linked on first use. Linux's 64-bit
 * calling conventions let a function ignore the arguments that it does not have.
 *
 * <p>The JDK allocates in every call that captures {@code errno}, unless the JIT happens to remove that. So {@link
 * #call} is for set-up, and {@link #invoke} and {@code transfer}, which do not capture it, are for hot paths.
 */
public final class NativeFunction {
    /** The errno of a call that a signal has cut short. */
    public static final int EINTR = 4;

    /** The errno of a call that would have had to wait. */
    public static final int EAGAIN = 11;

    private static final int ENFILE = 23;
    private static final int EMFILE = 24;
    private static final int EPIPE = 32;
    private static final int RLIMIT_NOFILE = 7;

    private static final Linker LINKER = Linker.nativeLinker();
    private static final MemoryLayout STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO = STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final FunctionDescriptor INTEGERS = FunctionDescriptor.of(
            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    private static final FunctionDescriptor TRANSFER =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_LONG);

    private final MemorySegment function;
    private final boolean returnsLong;

    private NativeFunction(long address, boolean returnsLong) {
        this.function = MemorySegment.ofAddress(address);
        this.returnsLong = returnsLong;
    }

    /** The C library's function of that name, which returns an {@code int} or nothing. */
    public static NativeFunction ofInt(String name) {
        return ofInt(LINKER.defaultLookup().findOrThrow(name).address());
    }

    /** The function at that address, which returns an {@code int} or nothing. */
    public static NativeFunction ofInt(long address) {
        return new NativeFunction(address, false);
    }

    /** The C library's function of that name, which returns a pointer, a {@code long} or a size. */
    public static NativeFunction ofLong(String name) {
        return new NativeFunction(LINKER.defaultLookup().findOrThrow(name).address(), true);
    }

    /** Calls it with up to seven arguments, again if a signal cut it short. In place of -1 it returns -errno. */
    public long call(long... arguments) {
        long result;
        do {
            result = callOnce(arguments);
        } while (result == -EINTR);
        return result;
    }

    /** Does {@link #call} for a function that must not be repeated, such as {@code close}. */
    public long callOnce(long... arguments) {
        long[] a = Arrays.copyOf(arguments, 7);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(STATE);
            long result = narrow(
                    (long) Capturing.HANDLE.invokeExact(function, state, a[0], a[1], a[2], a[3], a[4], a[5], a[6]));
            return result == -1 ? -state.get(JAVA_INT, ERRNO) : result;
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Calls it once and returns its plain result, without allocating. It may block. */
    public long invoke(long a, long b, long c, long d) {
        try {
            return narrow((long) Plain.HANDLE.invokeExact(function, a, b, c, d, 0L, 0L, 0L));
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
    }

    /**
     * Calls a function like {@code send} or {@code recv} on a non-blocking descriptor, without allocating.
     *
     * @return the number of bytes, or -errno; -{@link #EAGAIN} means that nothing can move now
     */
    public long transfer(int descriptor, long address, int length, int flags) {
        long result = invoke(descriptor, address, length, flags);
        if (result != -1) {
            return result;
        }
        int likely = Errno.likely();
        return likely == EAGAIN ? -EAGAIN : confirm(likely, call(descriptor, address, length, flags));
    }

    /**
     * Does {@link #transfer(int, long, int, int)} in place on any memory, Java arrays included. The memory cannot be
     * freed or moved meanwhile: the garbage collector waits for the call, so keep the length small.
     *
     * @throws IllegalStateException if the memory has been freed
     */
    @SuppressWarnings("DuplicateBranches")
    public long transfer(int descriptor, MemorySegment memory, long offset, int length, int flags) {
        Objects.checkFromIndexSize(offset, length, memory.byteSize());
        try {
            long result = offset == 0
                    ? pinned(descriptor, memory, length, flags)
                    : memory.isNative()
                            // With a call site for each kind of memory, the JIT can do away with the slice.
                            ? pinned(descriptor, memory.asSlice(offset), length, flags)
                            : pinned(descriptor, memory.asSlice(offset), length, flags);
            if (result != -1) {
                return result;
            }
            int likely = Errno.likely();
            return likely == EAGAIN
                    ? -EAGAIN
                    : confirm(likely, pinnedWithErrno(descriptor, memory.asSlice(offset), length, flags));
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private long pinned(long descriptor, MemorySegment memory, long length, long flags) throws Throwable {
        return narrow((long) Pinned.HANDLE.invokeExact(function, descriptor, memory, length, flags));
    }

    private long pinnedWithErrno(long descriptor, MemorySegment memory, long length, long flags) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(STATE);
            long result = narrow(
                    (long) PinnedCapturing.HANDLE.invokeExact(function, state, descriptor, memory, length, flags));
            return result == -1 ? -state.get(JAVA_INT, ERRNO) : result;
        }
    }

    /** A socket tells why it broke only once. After that it reads as ended, and refuses writes with EPIPE. */
    private static long confirm(int likelyErrno, long repeated) {
        return (repeated == 0 || repeated == -EPIPE) && likelyErrno > 0 ? -likelyErrno : repeated;
    }

    private long narrow(long result) {
        return returnsLong ? result : (int) result;
    }

    /** The system's words for a negative result. Where descriptors have run out, it adds the limit and the remedy. */
    public static String describe(long result) {
        String words = MemorySegment.ofAddress(ofLong("strerror").call(-result))
                .reinterpret(1024)
                .getString(0);
        return switch ((int) -result) {
            case EMFILE -> words + ": this process may have " + descriptorLimit() + " descriptors; raise `ulimit -n`";
            case ENFILE -> words + "; raise `sysctl fs.file-max`";
            default -> words;
        };
    }

    private static long descriptorLimit() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limits = arena.allocate(JAVA_LONG, 2);
            long _ = ofInt("getrlimit").call(RLIMIT_NOFILE, limits.address());
            return limits.get(JAVA_LONG, 0);
        }
    }

    private static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
    }

    private static final class Capturing {
        static final MethodHandle HANDLE = LINKER.downcallHandle(INTEGERS, Linker.Option.captureCallState("errno"));
    }

    private static final class Plain {
        static final MethodHandle HANDLE = LINKER.downcallHandle(INTEGERS);
    }

    private static final class Pinned {
        static final MethodHandle HANDLE = LINKER.downcallHandle(TRANSFER, Linker.Option.critical(true));
    }

    private static final class PinnedCapturing {
        static final MethodHandle HANDLE =
                LINKER.downcallHandle(TRANSFER, Linker.Option.critical(true), Linker.Option.captureCallState("errno"));
    }

    private static final class Errno {
        private static final NativeFunction LOCATION = ofLong("__errno_location");
        private static final MemorySegment ALL_MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

        /**
         * This thread's errno, which the JVM may have overwritten since the call, at a safepoint for instance. A false
         * EAGAIN only puts the error off to the next call. Any other value must be confirmed by a call that captures it.
         */
        static int likely() {
            return ALL_MEMORY.get(JAVA_INT, LOCATION.invoke(0, 0, 0, 0));
        }
    }
}
