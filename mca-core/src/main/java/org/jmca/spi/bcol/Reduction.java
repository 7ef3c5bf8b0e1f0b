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
                    + " works on bytes, ints and longs only; floats and doubles take SUM, PRODUCT, MIN or MAX");
        }
    }
}
