package org.jmca.spi.amo;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** How an atomic operation makes a word's new value from its old value and one operand. */
public enum AtomicOp {
    /** The wrapping sum. */
    ADD,
    /** The bitwise and. */
    AND,
    /** The bitwise or. */
    OR,
    /** The bitwise exclusive or. */
    XOR,
    /** The operand. */
    SWAP;

    private static final VarHandle LONGS = ValueLayout.JAVA_LONG.varHandle();
    private static final VarHandle INTS = ValueLayout.JAVA_INT.varHandle();

    // The JIT folds == for a constant operation. A switch would stay a table look-up.

    /** Does it to an aligned long with this processor's atomic instruction, and returns the old value. */
    public long fetchLong(MemorySegment memory, long offset, long value) {
        if (this == ADD) {
            return (long) LONGS.getAndAdd(memory, offset, value);
        }
        if (this == XOR) {
            return (long) LONGS.getAndBitwiseXor(memory, offset, value);
        }
        if (this == SWAP) {
            return (long) LONGS.getAndSet(memory, offset, value);
        }
        if (this == OR) {
            return (long) LONGS.getAndBitwiseOr(memory, offset, value);
        }
        return (long) LONGS.getAndBitwiseAnd(memory, offset, value);
    }

    /** Does the same to an int. */
    public int fetchInt(MemorySegment memory, long offset, int value) {
        if (this == ADD) {
            return (int) INTS.getAndAdd(memory, offset, value);
        }
        if (this == XOR) {
            return (int) INTS.getAndBitwiseXor(memory, offset, value);
        }
        if (this == SWAP) {
            return (int) INTS.getAndSet(memory, offset, value);
        }
        if (this == OR) {
            return (int) INTS.getAndBitwiseOr(memory, offset, value);
        }
        return (int) INTS.getAndBitwiseAnd(memory, offset, value);
    }
}
