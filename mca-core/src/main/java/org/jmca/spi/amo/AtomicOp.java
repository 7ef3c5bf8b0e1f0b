package org.jmca.spi.amo;

/** How an atomic operation makes a word's new value from its old value and one operand. */
public enum AtomicOp {
    /** The wrapping sum. */
    ADD,
    /** The bitwise and. */
    AND,
    /** The bitwise or. */
    OR,
    /** The bitwise exclusive or. */
    XOR,
    /** The operand. */
    SWAP
}
