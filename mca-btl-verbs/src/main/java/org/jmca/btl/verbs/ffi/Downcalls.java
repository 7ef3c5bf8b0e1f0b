package org.jmca.btl.verbs.ffi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Calls the data path and the C library, at a small fraction of what JNA takes for a call through a pointer. All these
 * functions take up to four integers or pointers and return an {@code int}, so one signature serves: Linux's 64-bit
 * calling conventions let a function ignore arguments that it does not have.
 */
public final class Downcalls {
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private Downcalls() {}

    public static MemorySegment libc(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name);
    }

    public static int call(MemorySegment function, long a, long b, long c) {
        try {
            return (int) CALL.invokeExact(function, a, b, c, 0L);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
