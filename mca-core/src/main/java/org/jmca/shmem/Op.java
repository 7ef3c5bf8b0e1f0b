package org.jmca.shmem;

import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jspecify.annotations.Nullable;

/** How a reduction or an accumulation combines elements. Arithmetic is Java's: signed, and wrapping on overflow. */
public enum Op {
    /** The sum. */
    SUM,
    /** The product. */
    PRODUCT,
    /** The least, as by {@link Math#min}. */
    MIN,
    /** The greatest, as by {@link Math#max}. */
    MAX,
    /** The bitwise and, of bytes, shorts, ints or longs. */
    AND,
    /** The bitwise or, of bytes, shorts, ints or longs. */
    OR,
    /** The bitwise exclusive or, of bytes, shorts, ints or longs. */
    XOR;

    private final Operator operator = Operator.valueOf(name());
    private final Update.Kind kind = Update.Kind.valueOf(name());

    @SuppressWarnings("ImmutableEnumChecker") // Filled once, so that a reduction allocates nothing.
    private final @Nullable Reduction[] byType = new Reduction[ElementType.values().length];

    Op() {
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
        return new Update(type, kind);
    }
}
