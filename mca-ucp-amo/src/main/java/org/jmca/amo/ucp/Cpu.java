package org.jmca.amo.ucp;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** The processor's atomic instructions that {@link org.jmca.spi.amo.AtomicOp} lacks: load and compare-and-exchange. */
final class Cpu {
    private static final VarHandle LONGS = JAVA_LONG.varHandle();
    private static final VarHandle INTS = JAVA_INT.varHandle();

    private Cpu() {}

    static long read(MemorySegment memory, long offset, boolean wide) {
        return wide ? (long) LONGS.getVolatile(memory, offset) : (int) INTS.getVolatile(memory, offset);
    }

    static long compareAndExchange(MemorySegment memory, long offset, boolean wide, long expected, long value) {
        return wide
                ? (long) LONGS.compareAndExchange(memory, offset, expected, value)
                : (int) INTS.compareAndExchange(memory, offset, (int) expected, (int) value);
    }
}
