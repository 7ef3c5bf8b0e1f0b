package org.jmca.spi.bcol;

/** The ways to combine two elements, with Java's arithmetic. All are commutative. */
public enum Operator {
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
    XOR;

    /** Whether it works on bits, and so on whole-number types only. */
    public boolean isBitwise() {
        return this == AND || this == OR || this == XOR;
    }
}
