package org.jmca.spi.bcol;

/** One plain loop for each type and operator: the only shape that the JIT is sure to vectorize. */
final class ArrayLoops {
    private ArrayLoops() {}

    /** Combines the first {@code count} elements of array {@code b} into {@code a}. Only longs take bitwise operators. */
    static void combine(ElementType type, Operator operator, Object a, Object b, int count) {
        switch (type) {
            case BYTE -> combine(operator, (byte[]) a, (byte[]) b, count);
            case SHORT -> combine(operator, (short[]) a, (short[]) b, count);
            case INT -> combine(operator, (int[]) a, (int[]) b, count);
            case LONG -> combine(operator, (long[]) a, (long[]) b, count);
            case FLOAT -> combine(operator, (float[]) a, (float[]) b, count);
            case DOUBLE -> combine(operator, (double[]) a, (double[]) b, count);
        }
    }

    private static void combine(Operator operator, byte[] a, byte[] b, int count) {
        switch (operator) {
            case SUM -> {
                for (int i = 0; i < count; i++) a[i] = (byte) (a[i] + b[i]);
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) a[i] = (byte) (a[i] * b[i]);
            }
            case MIN -> {
                for (int i = 0; i < count; i++) a[i] = (byte) Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = 0; i < count; i++) a[i] = (byte) Math.max(a[i], b[i]);
            }
            default -> throw new IllegalArgumentException(operator + " on bytes");
        }
    }

    private static void combine(Operator operator, short[] a, short[] b, int count) {
        switch (operator) {
            case SUM -> {
                for (int i = 0; i < count; i++) a[i] = (short) (a[i] + b[i]);
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) a[i] = (short) (a[i] * b[i]);
            }
            case MIN -> {
                for (int i = 0; i < count; i++) a[i] = (short) Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = 0; i < count; i++) a[i] = (short) Math.max(a[i], b[i]);
            }
            default -> throw new IllegalArgumentException(operator + " on shorts");
        }
    }

    private static void combine(Operator operator, int[] a, int[] b, int count) {
        switch (operator) {
            case SUM -> {
                for (int i = 0; i < count; i++) a[i] = a[i] + b[i];
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) a[i] = a[i] * b[i];
            }
            case MIN -> {
                for (int i = 0; i < count; i++) a[i] = Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = 0; i < count; i++) a[i] = Math.max(a[i], b[i]);
            }
            default -> throw new IllegalArgumentException(operator + " on ints");
        }
    }

    private static void combine(Operator operator, long[] a, long[] b, int count) {
        switch (operator) {
            case SUM -> {
                for (int i = 0; i < count; i++) a[i] = a[i] + b[i];
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) a[i] = a[i] * b[i];
            }
            case MIN -> {
                for (int i = 0; i < count; i++) a[i] = Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = 0; i < count; i++) a[i] = Math.max(a[i], b[i]);
            }
            case AND -> {
                for (int i = 0; i < count; i++) a[i] = a[i] & b[i];
            }
            case OR -> {
                for (int i = 0; i < count; i++) a[i] = a[i] | b[i];
            }
            case XOR -> {
                for (int i = 0; i < count; i++) a[i] = a[i] ^ b[i];
            }
        }
    }

    private static void combine(Operator operator, float[] a, float[] b, int count) {
        switch (operator) {
            case SUM -> {
                for (int i = 0; i < count; i++) a[i] = a[i] + b[i];
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) a[i] = a[i] * b[i];
            }
            case MIN -> {
                for (int i = 0; i < count; i++) a[i] = Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = 0; i < count; i++) a[i] = Math.max(a[i], b[i]);
            }
            default -> throw new IllegalArgumentException(operator + " on floats");
        }
    }

    private static void combine(Operator operator, double[] a, double[] b, int count) {
        switch (operator) {
            case SUM -> {
                for (int i = 0; i < count; i++) a[i] = a[i] + b[i];
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) a[i] = a[i] * b[i];
            }
            case MIN -> {
                for (int i = 0; i < count; i++) a[i] = Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = 0; i < count; i++) a[i] = Math.max(a[i], b[i]);
            }
            default -> throw new IllegalArgumentException(operator + " on doubles");
        }
    }
}
