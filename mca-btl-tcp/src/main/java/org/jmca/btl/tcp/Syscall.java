package org.jmca.btl.tcp;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The C library's socket functions. Linking a signature costs milliseconds, so all share the one that core has linked:
 * seven integer arguments, of which a function ignores those that it does not have.
 */
enum Syscall {
    GETSOCKOPT("getsockopt"),
    RECV("recv"),
    SEND("send"),
    SENDFILE("sendfile"),
    SETSOCKOPT("setsockopt"),
    STRERROR("strerror");

    static final int IPPROTO_TCP = 6;
    private static final int EINTR = 4;
    private static final int EAGAIN = 11;
    private static final MemoryLayout STATE = Linker.Option.captureStateLayout();
    private static final int ERRNO = (int) STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final Class<?> PLAIN_MEMORY = MemorySegment.NULL.getClass();
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(
                            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                    Linker.Option.captureCallState("errno"));

    @SuppressWarnings("ImmutableEnumChecker") // It has no bytes.
    private final MemorySegment function;

    Syscall(String symbol) {
        function = Linker.nativeLinker().defaultLookup().findOrThrow(symbol);
    }

    /** Room for a call's errno. One thread at a time may use it. */
    static Block newState() {
        return Block.allocate((int) STATE.byteSize());
    }

    /** Returns if the call that failed only has to be tried again later. */
    static void checkRetry(Block state) throws IOException {
        int errno = state.words().getInt(ERRNO);
        if (errno != EAGAIN && errno != EINTR) {
            throw new IOException(describe(errno, state));
        }
    }

    private static String describe(int errno, Block state) {
        return MemorySegment.ofAddress(STRERROR.call(state, errno, 0, 0, 0, 0))
                .reinterpret(1024)
                .getString(0);
    }

    /** The upper half of the result means nothing if the function returns an int. */
    long call(Block state, long a, long b, long c, long d, long e) {
        try {
            return (long) CALL.invokeExact(function, ofKnownClass(state.memory()), a, b, c, d, e, 0L, 0L);
        } catch (Throwable unexpected) {
            throw new IllegalStateException("cannot call " + this, unexpected);
        }
    }

    /**
     * The JDK slices the errno's segment in each call, and the JIT does away with that slice only if it knows the
     * segment's class. It learns the class from this check, even when it has no profile yet.
     */
    private static MemorySegment ofKnownClass(MemorySegment memory) {
        if (memory.getClass() != PLAIN_MEMORY) {
            throw new IllegalArgumentException("not plain native memory: " + memory);
        }
        return memory;
    }
}
