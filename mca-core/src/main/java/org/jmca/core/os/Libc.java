package org.jmca.core.os;

import org.jmca.spi.job.NativeFunction;

/** The C library's functions that core needs. */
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
    SYSCALL("syscall", true),
    WRITE("write", true);

    @SuppressWarnings("ImmutableEnumChecker") // It never changes.
    private final NativeFunction function;

    Libc(String symbol, boolean returnsLong) {
        this.function = returnsLong ? NativeFunction.ofLong(symbol) : NativeFunction.ofInt(symbol);
    }

    /** Calls the function, again if a signal cut it short. Where it returns -1, this returns the negated errno. */
    public long call(long... arguments) {
        return this == CLOSE ? function.callOnce(arguments) : function.call(arguments);
    }

    /** See {@link NativeFunction#invoke}. */
    public long invoke(long a, long b, long c, long d) {
        return function.invoke(a, b, c, d);
    }

    /** The system's words for a negative result of {@link #call}. */
    public static String describe(long result) {
        return NativeFunction.describe(result);
    }
}
