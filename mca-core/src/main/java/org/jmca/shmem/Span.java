package org.jmca.shmem;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.Objects;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.bcol.ElementType;

/**
 * A run of local elements, on the Java heap or off it: the source or destination of a bulk operation. It is a view, and
 * copies nothing.
 *
 * @param <A> the array type of the elements, such as {@code long[]}
 */
public sealed class Span<A> permits SymmetricArray {
    /** Never started: memory that it may access is not confined to another thread. */
    private static final Thread STRANGER = new Thread(null, null, "jmca-unstarted", 0, false);

    final ElementType type;
    final MemorySegment memory;
    final long length;
    private final boolean confined;

    Span(ElementType type, MemorySegment memory) {
        this.type = type;
        this.memory = memory;
        this.length = memory.byteSize() / type.width();
        this.confined = !memory.isAccessibleBy(STRANGER);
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
        Objects.checkFromIndexSize(from, count, length);
        return new Span<>(type, memory.asSlice(from * type.width(), count * type.width()));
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
        memory.copyFrom(source.memory);
    }

    /** The memory itself. That of a symmetric array becomes inaccessible when the array is freed. */
    public final MemorySegment segment() {
        checkAlive();
        return memory;
    }

    /** Copies the elements into a new array. */
    @SuppressWarnings("unchecked")
    public final A toArray() {
        checkAlive();
        return (A)
                switch (type) {
                    case BYTE -> memory.toArray(JAVA_BYTE);
                    case INT -> memory.toArray(JAVA_INT);
                    case LONG -> memory.toArray(JAVA_LONG);
                    case FLOAT -> memory.toArray(JAVA_FLOAT);
                    case DOUBLE -> memory.toArray(JAVA_DOUBLE);
                };
    }

    /** The length and type, such as "8 longs". */
    @Override
    public String toString() {
        return length + " " + nameOf(type);
    }

    /** The memory, for a blocking call in which progress threads may read it. */
    final MemorySegment lend(JobState job) {
        checkAlive();
        return confined ? borrowConfined(job) : memory;
    }

    /** The memory, for a blocking call in which progress threads may write it. */
    final MemorySegment lendToFill(JobState job) {
        checkWritable();
        return lend(job);
    }

    /** The memory, for a call that returns before it has finished with it. */
    final MemorySegment share() {
        checkAlive();
        if (confined) {
            throw new IllegalArgumentException("an async call cannot use memory of a confined arena, since another"
                    + " thread may finish it; use Arena.ofShared(), a Java array or a symmetric array");
        }
        return memory;
    }

    final MemorySegment shareToFill() {
        checkWritable();
        return share();
    }

    /** Only raw types get past the compiler's check. */
    final void checkType(ElementType expected) {
        if (type != expected) {
            throw new IllegalArgumentException("expected a span of " + nameOf(expected) + ", not of " + nameOf(type));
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
            throw new IllegalArgumentException("the destination is read-only memory");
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
