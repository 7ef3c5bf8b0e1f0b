package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.util.Locale;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.LocalBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Local elements, on the Java heap or off it: the source or destination of a bulk operation. It is a view, and copies
 * nothing. A {@linkplain #strided strided} view has gaps between its elements, which no operation touches.
 *
 * @param <A> the array type of the elements, such as {@code long[]}
 */
public sealed class Span<A> permits SymmetricArray {
    /** Never started: memory that it may access is not confined to another thread. */
    private static final Thread STRANGER = new Thread(null, null, "jmca-unstarted", 0, false);

    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    final ElementType type;

    /** The elements if there are no {@link #gaps}, and otherwise memory in which they all lie. */
    final MemorySegment memory;

    final long length;
    final boolean gaps;
    private final boolean confined;

    /** The layout of a strided view. */
    private final @Nullable LocalBuffer view;

    /** The same for any other span, made on first use. Threads may race to do so, since it is immutable. */
    private @Nullable LocalBuffer buffer;

    Span(ElementType type, MemorySegment memory) {
        this.type = type;
        this.memory = memory;
        this.length = memory.byteSize() / type.width();
        this.gaps = false;
        this.view = null;
        this.confined = !memory.isAccessibleBy(STRANGER);
    }

    private Span(Span<A> whole, LocalBuffer part) {
        this.type = whole.type;
        this.memory = part.memory();
        this.length = part.length();
        this.gaps = part.hasGaps();
        this.confined = whole.confined;
        this.view = part;
    }

    /** Views an array. */
    public static Span<long[]> of(long[] array) {
        return new Span<>(ElementType.LONG, MemorySegment.ofArray(array));
    }

    /** Views an array. */
    public static Span<int[]> of(int[] array) {
        return new Span<>(ElementType.INT, MemorySegment.ofArray(array));
    }

    /** Views an array. */
    public static Span<double[]> of(double[] array) {
        return new Span<>(ElementType.DOUBLE, MemorySegment.ofArray(array));
    }

    /** Views an array. */
    public static Span<float[]> of(float[] array) {
        return new Span<>(ElementType.FLOAT, MemorySegment.ofArray(array));
    }

    /** Views an array. */
    public static Span<short[]> of(short[] array) {
        return new Span<>(ElementType.SHORT, MemorySegment.ofArray(array));
    }

    /** Views an array. */
    public static Span<byte[]> of(byte[] array) {
        return new Span<>(ElementType.BYTE, MemorySegment.ofArray(array));
    }

    /** Views memory as longs. Its address and size must be multiples of 8. */
    public static Span<long[]> ofLongs(MemorySegment memory) {
        return viewing(ElementType.LONG, memory);
    }

    /** Views memory as ints. Its address and size must be multiples of 4. */
    public static Span<int[]> ofInts(MemorySegment memory) {
        return viewing(ElementType.INT, memory);
    }

    /** Views memory as doubles. Its address and size must be multiples of 8. */
    public static Span<double[]> ofDoubles(MemorySegment memory) {
        return viewing(ElementType.DOUBLE, memory);
    }

    /** Views memory as floats. Its address and size must be multiples of 4. */
    public static Span<float[]> ofFloats(MemorySegment memory) {
        return viewing(ElementType.FLOAT, memory);
    }

    /** Views memory as shorts. Its address and size must be multiples of 2. */
    public static Span<short[]> ofShorts(MemorySegment memory) {
        return viewing(ElementType.SHORT, memory);
    }

    /** Views memory as bytes. */
    public static Span<byte[]> ofBytes(MemorySegment memory) {
        return viewing(ElementType.BYTE, memory);
    }

    /** The number of elements. */
    public final long length() {
        return length;
    }

    /** Views {@code count} elements, from index {@code from} on. */
    public final Span<A> slice(long from, long count) {
        checkAlive();
        SpanChecks.range("the slice", from, count, this);
        return gaps
                ? new Span<>(this, buffer().slice(from, count))
                : new Span<>(type, memory.asSlice(from * type.width(), count * type.width()));
    }

    /**
     * Views the {@code count} elements at {@code from}, {@code from + stride} and so on, such as a column of a matrix.
     *
     * @throws IllegalArgumentException if the stride is less than 1
     * @throws IndexOutOfBoundsException if the count is negative, or an element lies outside this span
     */
    public final Span<A> strided(long from, long stride, long count) {
        return strided(from, stride, count, 1);
    }

    /**
     * Views the blocks of {@code blockLength} elements that start at {@code from}, {@code from + stride} and so on, such
     * as a tile of a matrix.
     *
     * @throws IllegalArgumentException if the stride is less than a block's length
     * @throws IndexOutOfBoundsException if a count is negative, or an element lies outside this span
     */
    public final Span<A> strided(long from, long stride, long blocks, long blockLength) {
        checkAlive();
        return new Span<>(this, buffer().strided(from, stride, blocks, blockLength));
    }

    /** Copies all of a span of the same length into this one. The two may overlap. */
    public final void copyFrom(Span<A> source) {
        source.checkType(type);
        if (source.length != length) {
            throw new IllegalArgumentException(
                    "cannot copy " + source + " into " + this + "; slice the longer one to the same length");
        }
        checkAlive();
        source.checkAlive();
        if (gaps || source.gaps) {
            checkWritable();
            buffer().copyFrom(source.buffer());
        } else {
            memory.copyFrom(source.memory);
        }
    }

    /**
     * The memory itself. That of a symmetric array becomes inaccessible when the array is freed.
     *
     * @throws UnsupportedOperationException if this view has gaps
     */
    public final MemorySegment segment() {
        checkAlive();
        if (gaps) {
            throw new UnsupportedOperationException("this view of " + this
                    + " has gaps, so no segment holds just its elements; use toArray or copyFrom");
        }
        return memory;
    }

    /** Copies the elements into a new array. */
    @SuppressWarnings("unchecked")
    public final A toArray() {
        return (A) copy().memory.heapBase().orElseThrow();
    }

    /** Copies the elements into a new array, and views that. */
    final Span<A> copy() {
        checkAlive();
        if (length > LONGEST_ARRAY) {
            throw new IllegalStateException(this + " do not fit a Java array; copy slices of the span");
        }
        MemorySegment array = type.newArray((int) length);
        buffer().read(0, length, array, 0);
        return new Span<>(type, array);
    }

    /** The length and type, such as "8 longs". */
    @Override
    public String toString() {
        return length + " " + nameOf(type);
    }

    /** The memory of a span without gaps, for a blocking call in which progress threads may read it. */
    final MemorySegment lend(JobState job) {
        MemorySegment elements = segment();
        return confined ? borrowConfined(job) : elements;
    }

    /** The memory, for a blocking call in which progress threads may write it. */
    final MemorySegment lendToFill(JobState job) {
        checkWritable();
        return lend(job);
    }

    /** The memory, for a call that returns before it has finished with it. */
    final MemorySegment share() {
        checkShareable();
        return segment();
    }

    final MemorySegment shareToFill() {
        checkWritable();
        return share();
    }

    /** Does {@link #lend} for any span. */
    final LocalBuffer lendBuffer(JobState job) {
        checkAlive();
        return confined ? buffer().through(borrowConfined(job)) : buffer();
    }

    final LocalBuffer lendBufferToFill(JobState job) {
        checkWritable();
        return lendBuffer(job);
    }

    /** Does {@link #share} for any span. */
    final LocalBuffer shareBuffer() {
        checkShareable();
        return buffer();
    }

    final LocalBuffer shareBufferToFill() {
        checkWritable();
        return shareBuffer();
    }

    final LocalBuffer buffer() {
        LocalBuffer known = view != null ? view : buffer;
        if (known == null) {
            known = LocalBuffer.of(memory, type.width());
            buffer = known;
        }
        return known;
    }

    /** Only raw types get past the compiler's check. */
    final void checkType(ElementType expected) {
        if (type != expected) {
            throw new IllegalArgumentException("expected a span of " + nameOf(expected) + ", not of " + nameOf(type));
        }
    }

    private void checkShareable() {
        checkAlive();
        if (confined) {
            throw new IllegalArgumentException("an async call cannot use memory of a confined arena, since another"
                    + " thread may finish it; use Arena.ofShared(), a Java array or a symmetric array");
        }
    }

    private MemorySegment borrowConfined(JobState job) {
        if (!memory.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("this span's memory is confined to another thread");
        }
        job.check();
        return job.borrow(memory);
    }

    private void checkAlive() {
        if (!memory.scope().isAlive()) {
            throw new IllegalStateException("this span's memory has been freed, or its Shmem or arena closed");
        }
    }

    private void checkWritable() {
        if (memory.isReadOnly()) {
            throw new IllegalArgumentException("the span that the call would fill is read-only memory");
        }
    }

    private static <A> Span<A> viewing(ElementType type, MemorySegment memory) {
        if (memory.byteSize() % type.width() != 0 || memory.maxByteAlignment() < type.width()) {
            throw new IllegalArgumentException("the address and size of a span of " + nameOf(type)
                    + " must be multiples of " + type.width() + ", but this memory has " + memory.byteSize()
                    + " bytes and is aligned to " + memory.maxByteAlignment());
        }
        return new Span<>(type, memory);
    }

    private static String nameOf(ElementType type) {
        return type.name().toLowerCase(Locale.ROOT) + "s";
    }
}
