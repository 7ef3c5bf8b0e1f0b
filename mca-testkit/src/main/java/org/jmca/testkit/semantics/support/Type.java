package org.jmca.testkit.semantics.support;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricArray;

/** An element type, and the sequential model of its arithmetic. Elements travel as their bits, sign-extended. */
public record Type<A>(
        String name,
        int width,
        boolean floating,
        IntFunction<Span<A>> onHeap,
        Function<MemorySegment, Span<A>> over,
        BiFunction<Shmem, Integer, SymmetricArray<A>> allocator) {
    public static final Type<byte[]> BYTES =
            new Type<>("byte", 1, false, n -> Span.of(new byte[n]), Span::ofBytes, (s, n) -> s.allocateBytes(n));
    public static final Type<short[]> SHORTS =
            new Type<>("short", 2, false, n -> Span.of(new short[n]), Span::ofShorts, (s, n) -> s.allocateShorts(n));
    public static final Type<int[]> INTS =
            new Type<>("int", 4, false, n -> Span.of(new int[n]), Span::ofInts, (s, n) -> s.allocateInts(n));
    public static final Type<long[]> LONGS =
            new Type<>("long", 8, false, n -> Span.of(new long[n]), Span::ofLongs, (s, n) -> s.allocateLongs(n));
    public static final Type<float[]> FLOATS =
            new Type<>("float", 4, true, n -> Span.of(new float[n]), Span::ofFloats, (s, n) -> s.allocateFloats(n));
    public static final Type<double[]> DOUBLES =
            new Type<>("double", 8, true, n -> Span.of(new double[n]), Span::ofDoubles, (s, n) -> s.allocateDoubles(n));
    public static final List<Type<?>> ALL = List.of(BYTES, SHORTS, INTS, LONGS, FLOATS, DOUBLES);

    private static final double[] ODDITIES = {Double.NaN, 0.0, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
    };

    public SymmetricArray<A> allocate(Shmem shmem, int length) {
        return allocator.apply(shmem, length);
    }

    public List<Op> ops() {
        return floating ? List.of(Op.SUM, Op.PRODUCT, Op.MIN, Op.MAX) : List.of(Op.values());
    }

    public long[] read(Span<A> span) {
        Span<A> packed = onHeap.apply(Math.toIntExact(span.length()));
        packed.copyFrom(span);
        MemorySegment memory = packed.segment();
        if (width == 8) {
            return memory.toArray(JAVA_LONG);
        }
        long[] bits = new long[Math.toIntExact(span.length())];
        if (width == 4) {
            int[] ints = memory.toArray(JAVA_INT);
            Arrays.setAll(bits, i -> ints[i]);
        } else if (width == 2) {
            short[] shorts = memory.toArray(JAVA_SHORT);
            Arrays.setAll(bits, i -> shorts[i]);
        } else {
            byte[] bytes = memory.toArray(JAVA_BYTE);
            Arrays.setAll(bits, i -> bytes[i]);
        }
        return bits;
    }

    public void write(Span<A> span, long[] bits) {
        MemorySegment memory = span.segment();
        if (width == 8) {
            memory.copyFrom(MemorySegment.ofArray(bits));
        } else if (width == 4) {
            int[] ints = new int[bits.length];
            Arrays.setAll(ints, i -> (int) bits[i]);
            memory.copyFrom(MemorySegment.ofArray(ints));
        } else if (width == 2) {
            short[] shorts = new short[bits.length];
            for (int i = 0; i < shorts.length; i++) {
                shorts[i] = (short) bits[i];
            }
            memory.copyFrom(MemorySegment.ofArray(shorts));
        } else {
            byte[] bytes = new byte[bits.length];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) bits[i];
            }
            memory.copyFrom(MemorySegment.ofArray(bytes));
        }
    }

    /** Any elements, fixed by the seed and the one who owns them. */
    public long[] values(long seed, int owner, int length) {
        SplittableRandom random = new SplittableRandom(seed + owner);
        long[] bits = new long[length];
        for (int i = 0; i < length; i++) {
            bits[i] = floating ? bitsOf(random.nextDouble() * 2e6 - 1e6) : narrow(random.nextLong());
        }
        return bits;
    }

    /** Elements that keep a reduction telling, and whose floating-point result does not depend on the order. */
    public long[] operands(Op op, long seed, int owner, int length) {
        SplittableRandom random = new SplittableRandom(seed + owner);
        long[] bits = new long[length];
        for (int i = 0; i < length; i++) {
            bits[i] = floating ? bitsOf(floatingOperand(op, random)) : narrow(wholeOperand(op, random));
        }
        return bits;
    }

    private static double floatingOperand(Op op, SplittableRandom random) {
        return switch (op) {
            case SUM -> random.nextInt(-4000, 4000) / 4.0;
            case PRODUCT -> Math.scalb(random.nextBoolean() ? 1.0 : -1.0, random.nextInt(-1, 2));
            default -> random.nextInt(16) == 0 ? ODDITIES[random.nextInt(ODDITIES.length)] : random.nextDouble() - 0.5;
        };
    }

    private static long wholeOperand(Op op, SplittableRandom random) {
        long bits = random.nextLong();
        return switch (op) {
            case PRODUCT -> bits | 1;
            case AND -> bits | random.nextLong() | random.nextLong();
            case OR -> bits & random.nextLong() & random.nextLong();
            default -> bits;
        };
    }

    /** The reduction of the operands of the first members; of none, the identity. */
    public long[] fold(Op op, long seed, int members, int length) {
        long[] result = new long[length];
        Arrays.fill(result, identity(op));
        for (int member = 0; member < members; member++) {
            long[] operands = operands(op, seed, member, length);
            for (int i = 0; i < length; i++) {
                result[i] = combine(op, result[i], operands[i]);
            }
        }
        return result;
    }

    private long identity(Op op) {
        long greatest = (1L << (8 * width - 1)) - 1;
        return switch (op) {
            case SUM, OR, XOR -> 0;
            case AND -> -1;
            case PRODUCT -> floating ? bitsOf(1) : 1;
            case MIN -> floating ? bitsOf(Double.POSITIVE_INFINITY) : greatest;
            case MAX -> floating ? bitsOf(Double.NEGATIVE_INFINITY) : -greatest - 1;
        };
    }

    public long combine(Op op, long a, long b) {
        return switch (op) {
            case SUM -> floating ? bitsOf(valueOf(a) + valueOf(b)) : narrow(a + b);
            case PRODUCT -> floating ? bitsOf(valueOf(a) * valueOf(b)) : narrow(a * b);
            case MIN -> floating ? bitsOf(Math.min(valueOf(a), valueOf(b))) : Math.min(a, b);
            case MAX -> floating ? bitsOf(Math.max(valueOf(a), valueOf(b))) : Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
        };
    }

    public long narrow(long bits) {
        return (bits << (64 - 8 * width)) >> (64 - 8 * width);
    }

    public long bitsOf(double value) {
        return width == 4 ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
    }

    public double valueOf(long bits) {
        return width == 4 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    @Override
    public String toString() {
        return name;
    }
}
