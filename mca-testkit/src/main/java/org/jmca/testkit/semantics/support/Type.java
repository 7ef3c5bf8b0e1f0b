package org.jmca.testkit.semantics.support;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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
        long[] bits = new long[Math.toIntExact(span.length())];
        Span<A> packed = onHeap.apply(bits.length);
        packed.copyFrom(span);
        ByteBuffer bytes = ByteBuffer.wrap(packed.segment().toArray(JAVA_BYTE)).order(ByteOrder.nativeOrder());
        Arrays.setAll(bits, _ -> switch (width) {
            case 8 -> bytes.getLong();
            case 4 -> bytes.getInt();
            case 2 -> bytes.getShort();
            default -> bytes.get();
        });
        return bits;
    }

    public void write(Span<A> span, long[] bits) {
        ByteBuffer bytes = ByteBuffer.allocate(bits.length * width).order(ByteOrder.nativeOrder());
        for (long element : bits) {
            switch (width) {
                case 8 -> bytes.putLong(element);
                case 4 -> bytes.putInt((int) element);
                case 2 -> bytes.putShort((short) element);
                default -> bytes.put((byte) element);
            }
        }
        span.segment().copyFrom(MemorySegment.ofArray(bytes.array()));
    }

    /** Any elements, fixed by the seed and the one who owns them. */
    public long[] values(long seed, int owner, int length) {
        SplittableRandom random = new SplittableRandom(seed + owner);
        long[] bits = new long[length];
        Arrays.setAll(bits, _ -> floating ? bitsOf(random.nextDouble() * 2e6 - 1e6) : narrow(random.nextLong()));
        return bits;
    }

    /** Elements that keep a reduction telling, and whose floating-point result does not depend on the order. */
    public long[] operands(Op op, long seed, int owner, int length) {
        SplittableRandom random = new SplittableRandom(seed + owner);
        long[] bits = new long[length];
        Arrays.setAll(bits, _ -> floating ? bitsOf(floatingOperand(op, random)) : narrow(wholeOperand(op, random)));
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
        long[] result = Buffer.filled(length, identity(op));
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
