package org.jmca.spi.bcol;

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

    /** Whether it is a floating-point type, which has no bitwise operators. */
    public boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }
}
