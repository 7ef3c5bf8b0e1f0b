package org.jmca.core.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * The C library's functions that core needs.
 *
 * <p>Linking a signature costs milliseconds at start-up, so all share one: seven integer arguments. Linux's 64-bit
 * calling conventions let a function ignore those that it does not have.
 */
public enum Libc {
    CLOSE("close", false),
    CONNECT("connect", false),
    EXECVPE("execvpe", false),
    FALLOCATE("fallocate", false),
    FCNTL("fcntl", false),
    FTRUNCATE("ftruncate", false),
    MADVISE("madvise", false),
    MEMFD_CREATE("memfd_create", false),
    MMAP("mmap", true),
    MUNMAP("munmap", false),
    OPEN("open", false),
    READ("read", true),
    SEND("send", true),
    SHUTDOWN("shutdown", false),
    SOCKET("socket", false),
    STRERROR("strerror", true),
    SYSCALL("syscall", true),
    WRITE("write", true);

    public static final int EINTR = 4;

    private static final MemoryLayout STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO = STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(
                            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                    Linker.Option.captureCallState("errno"));

    private final long address;
    private final boolean returnsLong;

    Libc(String symbol, boolean returnsLong) {
        this.address = Linker.nativeLinker().defaultLookup().findOrThrow(symbol).address();
        this.returnsLong = returnsLong;
    }

    /** Calls the function, again if a signal cut it short. Where it returns -1, this returns the negated errno. */
    public long call(long... arguments) {
        long[] a = Arrays.copyOf(arguments, 7);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(STATE);
            long result;
            do {
                result = invoke(state, a);
                result = result == -1 ? -state.get(JAVA_INT, ERRNO) : result;
            } while (result == -EINTR && this != CLOSE);
            return result;
        }
    }

    private long invoke(MemorySegment state, long[] a) {
        try {
            long result = (long)
                    CALL.invokeExact(MemorySegment.ofAddress(address), state, a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
            return returnsLong ? result : (int) result;
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call " + this, e);
        }
    }

    /** The system's words for a negative result of {@link #call}. */
    public static String describe(long result) {
        return MemorySegment.ofAddress(STRERROR.call(-result)).reinterpret(1024).getString(0);
    }
}
