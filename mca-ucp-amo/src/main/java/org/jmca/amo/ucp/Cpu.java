package org.jmca.amo.ucp;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jmca.spi.amo.AtomicOp;

/**
 * The processor's atomic instructions. Operations are told apart with {@code ==}, which the JIT folds for a constant
 * operation; a switch on an enum would stay a table look-up.
 */
final class Cpu {
    private static final VarHandle LONGS = JAVA_LONG.varHandle();
    private static final VarHandle INTS = JAVA_INT.varHandle();

    private Cpu() {}

    static long fetchLong(MemorySegment memory, long offset, AtomicOp op, long value) {
        if (op == AtomicOp.ADD) {
            return (long) LONGS.getAndAdd(memory, offset, value);
        }
        if (op == AtomicOp.XOR) {
            return (long) LONGS.getAndBitwiseXor(memory, offset, value);
        }
        if (op == AtomicOp.SWAP) {
            return (long) LONGS.getAndSet(memory, offset, value);
        }
        if (op == AtomicOp.OR) {
            return (long) LONGS.getAndBitwiseOr(memory, offset, value);
        }
        return (long) LONGS.getAndBitwiseAnd(memory, offset, value);
    }

    static int fetchInt(MemorySegment memory, long offset, AtomicOp op, int value) {
        if (op == AtomicOp.ADD) {
            return (int) INTS.getAndAdd(memory, offset, value);
        }
        if (op == AtomicOp.XOR) {
            return (int) INTS.getAndBitwiseXor(memory, offset, value);
        }
        if (op == AtomicOp.SWAP) {
            return (int) INTS.getAndSet(memory, offset, value);
        }
        if (op == AtomicOp.OR) {
            return (int) INTS.getAndBitwiseOr(memory, offset, value);
        }
        return (int) INTS.getAndBitwiseAnd(memory, offset, value);
    }

    static long read(MemorySegment memory, long offset, boolean wide) {
        return wide ? (long) LONGS.getVolatile(memory, offset) : (int) INTS.getVolatile(memory, offset);
    }

    static long compareAndExchange(MemorySegment memory, long offset, boolean wide, long expected, long value) {
        return wide
                ? (long) LONGS.compareAndExchange(memory, offset, expected, value)
                : (int) INTS.compareAndExchange(memory, offset, (int) expected, (int) value);
    }
}
