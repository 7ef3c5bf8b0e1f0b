package org.jmca.spi.bcol;

/**
 * An operator on a type. A {@link Reducer} applies it.
 *
 * @param type the type of the elements
 * @param operator how two of them combine
 */
public record Reduction(ElementType type, Operator operator) {
    /** Refuses a bitwise operator on a floating-point type. */
    public Reduction {
        if (type.isFloating() && operator.isBitwise()) {
            throw new IllegalArgumentException(operator
                    + " works on bytes, shorts, ints and longs only; floats and doubles take SUM, PRODUCT, MIN or MAX");
        }
    }

    /** The bits of the element that changes no other, in the low end of a word. */
    public long identity() {
        int bits = Byte.SIZE * type.width();
        double floating = switch (operator) {
            case PRODUCT -> 1;
            case MIN -> Double.POSITIVE_INFINITY;
            case MAX -> Double.NEGATIVE_INFINITY;
            default -> 0;
        };
        return switch (type) {
            case DOUBLE -> Double.doubleToLongBits(floating);
            case FLOAT -> Float.floatToIntBits((float) floating);
            case BYTE, SHORT, INT, LONG ->
                switch (operator) {
                    case SUM, OR, XOR -> 0;
                    case PRODUCT -> 1;
                    case AND -> -1;
                    case MIN -> Long.MAX_VALUE >> (Long.SIZE - bits);
                    case MAX -> Long.MIN_VALUE >> (Long.SIZE - bits);
                };
        };
    }

    /** Combines the elements packed in two words. NaNs come out canonical, so the order of the two never shows. */
    long combineWords(long a, long b) {
        if (type == ElementType.DOUBLE) {
            return Double.doubleToLongBits(combine(Double.longBitsToDouble(a), Double.longBitsToDouble(b)));
        }
        return type == ElementType.LONG ? combine(a, b) : combineLanes(a, b);
    }

    private long combineLanes(long a, long b) {
        int bits = Byte.SIZE * type.width();
        int rest = Long.SIZE - bits;
        long result = 0;
        for (int shift = 0; shift < Long.SIZE; shift += bits) {
            long x = (a << (rest - shift)) >> rest;
            long y = (b << (rest - shift)) >> rest;
            // A double holds the exact sum or product of two floats closely enough to round to the float result.
            long lane = type == ElementType.FLOAT
                    ? Float.floatToIntBits(
                            (float) combine(Float.intBitsToFloat((int) x), Float.intBitsToFloat((int) y)))
                    : combine(x, y);
            result |= ((lane << rest) >>> rest) << shift;
        }
        return result;
    }

    private long combine(long a, long b) {
        return switch (operator) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
        };
    }

    private double combine(double a, double b) {
        return switch (operator) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            default -> Math.max(a, b);
        };
    }
}
