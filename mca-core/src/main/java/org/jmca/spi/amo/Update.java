package org.jmca.spi.amo;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jmca.spi.bcol.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * An atomic operation on an int, long, float or double, with Java's arithmetic. An element travels as its bits, in the
 * low end of a long.
 *
 * @param type the type of the elements
 * @param kind how an element's old value and the operand make its new value
 */
public record Update(ElementType type, Kind kind) {
    private static final VarHandle LONGS = ValueLayout.JAVA_LONG.varHandle();
    private static final VarHandle INTS = ValueLayout.JAVA_INT.varHandle();

    /** What an update does. */
    public enum Kind {
        /** The sum. */
        SUM,
        /** The product. */
        PRODUCT,
        /** As {@link Math#min}. */
        MIN,
        /** As {@link Math#max}. */
        MAX,
        /** The bitwise and. */
        AND,
        /** The bitwise or. */
        OR,
        /** The bitwise exclusive or. */
        XOR,
        /** The operand. */
        REPLACE
    }

    /** Refuses what does not {@linkplain #exists exist}. */
    public Update {
        if (!exists(type, kind)) {
            throw new IllegalArgumentException(
                    type.isFloating()
                            ? kind + " works on ints and longs only; floats and doubles take SUM, PRODUCT, MIN or MAX"
                            : "bytes and shorts have no atomics; use an array of ints, longs, floats or doubles");
        }
    }

    /** Whether there is such an update: there is none for bytes and shorts, and no bitwise one in floating point. */
    public static boolean exists(ElementType type, Kind kind) {
        boolean bitwise = kind == Kind.AND || kind == Kind.OR || kind == Kind.XOR;
        return type.width() >= Integer.BYTES && !(bitwise && type.isFloating());
    }

    /** The size of an element: 4 or 8 bytes. */
    public int width() {
        return isWide() ? Long.BYTES : Integer.BYTES;
    }

    /** The single instruction that does this update, or null if it takes a compare-and-exchange loop. */
    public @Nullable AtomicOp instruction() {
        // The JIT folds == for a constant update. A switch would stay a table look-up.
        if (kind == Kind.REPLACE) {
            return AtomicOp.SWAP;
        }
        if (kind == Kind.SUM) {
            return type.isFloating() ? null : AtomicOp.ADD;
        }
        if (kind == Kind.XOR) {
            return AtomicOp.XOR;
        }
        if (kind == Kind.OR) {
            return AtomicOp.OR;
        }
        return kind == Kind.AND ? AtomicOp.AND : null;
    }

    /** Returns an element's new value. One of 4 bytes comes out sign-extended. */
    public long apply(long old, long operand) {
        if (kind == Kind.REPLACE) {
            return narrow(operand);
        }
        if (type == ElementType.DOUBLE) {
            return Double.doubleToLongBits(combine(Double.longBitsToDouble(old), Double.longBitsToDouble(operand)));
        }
        if (type == ElementType.FLOAT) {
            // A double holds the sum or product of two floats closely enough to round to the float result.
            double result = combine(Float.intBitsToFloat((int) old), Float.intBitsToFloat((int) operand));
            return Float.floatToIntBits((float) result);
        }
        return narrow(combine(narrow(old), narrow(operand)));
    }

    /** Does it to an aligned element with this processor's atomic instructions, and returns the old value. */
    public long fetch(MemorySegment memory, long offset, long operand) {
        AtomicOp op = instruction();
        if (op != null) {
            return isWide() ? op.fetchLong(memory, offset, operand) : op.fetchInt(memory, offset, (int) operand);
        }
        return isWide() ? loopOnLong(memory, offset, operand) : loopOnInt(memory, offset, operand);
    }

    /** Does {@link #fetch} for {@code count} pairs of an element's index and an operand, from {@code pairs[from]} on. */
    public void applyAll(MemorySegment memory, long[] pairs, int from, int count) {
        int width = width();
        for (int at = from; at < from + 2 * count; at += 2) {
            fetch(memory, pairs[at] * width, pairs[at + 1]);
        }
    }

    /** Sign-extends an element of 4 bytes, so that equal elements are equal longs. */
    long narrow(long bits) {
        return isWide() ? bits : (int) bits;
    }

    private boolean isWide() {
        return type == ElementType.LONG || type == ElementType.DOUBLE;
    }

    private long loopOnLong(MemorySegment memory, long offset, long operand) {
        long old = (long) LONGS.getVolatile(memory, offset);
        for (long found; (found = (long) LONGS.compareAndExchange(memory, offset, old, apply(old, operand))) != old; ) {
            old = found;
        }
        return old;
    }

    private int loopOnInt(MemorySegment memory, long offset, long operand) {
        int old = (int) INTS.getVolatile(memory, offset);
        for (int found;
                (found = (int) INTS.compareAndExchange(memory, offset, old, (int) apply(old, operand))) != old; ) {
            old = found;
        }
        return old;
    }

    private long combine(long a, long b) {
        return switch (kind) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case REPLACE -> b;
        };
    }

    private double combine(double a, double b) {
        if (kind == Kind.SUM) {
            return a + b;
        }
        if (kind == Kind.PRODUCT) {
            return a * b;
        }
        return kind == Kind.MIN ? Math.min(a, b) : Math.max(a, b);
    }
}
