package org.jmca.shmem;

import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jspecify.annotations.Nullable;

/** How a reduction or an accumulation combines elements. Arithmetic is Java's: signed, and wrapping on overflow. */
public enum Op {
    /** The sum. */
    SUM(Operator.SUM),
    /** The product. */
    PRODUCT(Operator.PRODUCT),
    /** The least, as by {@link Math#min}. */
    MIN(Operator.MIN),
    /** The greatest, as by {@link Math#max}. */
    MAX(Operator.MAX),
    /** The bitwise and, of bytes, ints or longs. */
    AND(Operator.AND),
    /** The bitwise or, of bytes, ints or longs. */
    OR(Operator.OR),
    /** The bitwise exclusive or, of bytes, ints or longs. */
    XOR(Operator.XOR);

    private final Operator operator;

    @SuppressWarnings("ImmutableEnumChecker") // Filled once, so that a reduction allocates nothing.
    private final @Nullable Reduction[] byType = new Reduction[ElementType.values().length];

    Op(Operator operator) {
        this.operator = operator;
        for (ElementType type : ElementType.values()) {
            if (!(type.isFloating() && operator.isBitwise())) {
                byType[type.ordinal()] = new Reduction(type, operator);
            }
        }
    }

    Reduction on(ElementType type) {
        Reduction known = byType[type.ordinal()];
        return known != null ? known : new Reduction(type, operator); // which refuses, and says why
    }

    Update updating(ElementType type) {
        return new Update(
                type,
                switch (this) {
                    case SUM -> Update.Kind.SUM;
                    case PRODUCT -> Update.Kind.PRODUCT;
                    case MIN -> Update.Kind.MIN;
                    case MAX -> Update.Kind.MAX;
                    case AND -> Update.Kind.AND;
                    case OR -> Update.Kind.OR;
                    case XOR -> Update.Kind.XOR;
                });
    }
}
