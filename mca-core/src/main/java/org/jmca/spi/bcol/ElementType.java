package org.jmca.spi.bcol;

import java.lang.foreign.MemorySegment;

/** The types of element that collectives carry. */
public enum ElementType {
    /** Java's {@code byte}. */
    BYTE(1),
    /** Java's {@code int}. */
    INT(4),
    /** Java's {@code long}. */
    LONG(8),
    /** Java's {@code float}. */
    FLOAT(4),
    /** Java's {@code double}. */
    DOUBLE(8),
    /** Java's {@code short}. */
    SHORT(2);

    private final int width;

    ElementType(int width) {
        this.width = width;
    }

    /** The size of one element, in bytes. */
    public int width() {
        return width;
    }

    /** Makes a Java array of such elements, and returns all of its memory. */
    public MemorySegment newArray(int length) {
        return switch (this) {
            case BYTE -> MemorySegment.ofArray(new byte[length]);
            case SHORT -> MemorySegment.ofArray(new short[length]);
            case INT -> MemorySegment.ofArray(new int[length]);
            case LONG -> MemorySegment.ofArray(new long[length]);
            case FLOAT -> MemorySegment.ofArray(new float[length]);
            case DOUBLE -> MemorySegment.ofArray(new double[length]);
        };
    }

    /** Whether it is a floating-point type, which has no bitwise operators. */
    public boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }
}
