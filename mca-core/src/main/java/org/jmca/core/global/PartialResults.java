package org.jmca.core.global;

import java.util.Arrays;
import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;

/**
 * A private copy of a whole global array, in which one accumulation combines its operands with plain loads and stores.
 * Each element then needs one atomic, however often its index repeats, as it does in a histogram or a graph.
 */
final class PartialResults {
    /** Bounds the copy to 8 MiB. */
    private static final int MOST_ELEMENTS = 1 << 20;

    /** With fewer indices for each element, filling and scanning the copy costs about what it saves. */
    private static final int LEAST_REPEATS = 2;

    private final Update update;
    private final long identity;
    private final long[] elements;

    /** Overwrites {@code elements}, which has the global array's length. */
    PartialResults(Update update, long[] elements) {
        this.update = update;
        this.identity = identityOf(update);
        this.elements = elements;
        Arrays.fill(elements, identity);
    }

    static boolean payOff(long length, long indices) {
        return length <= MOST_ELEMENTS && indices >= LEAST_REPEATS * length;
    }

    /** Takes {@code count} global indices and then their operands. */
    void combine(long[] words, int count) {
        for (int i = 0; i < count; i++) {
            int index = (int) words[i];
            elements[index] = update.apply(elements[index], words[count + i]);
        }
    }

    /**
     * Writes a pair of a local index and a result for each of {@code count} elements that would change anything, and
     * returns how many it wrote.
     */
    int toPairs(int globalIndex, int localIndex, int count, long[] pairs) {
        int end = 0;
        for (int i = 0; i < count; i++) {
            long result = elements[globalIndex + i];
            pairs[end] = (long) localIndex + i;
            pairs[end + 1] = result;
            end += result == identity ? 0 : 2;
        }
        return end / 2;
    }

    private static long identityOf(Update update) {
        ElementType type = update.type();
        Operator operator = Operator.valueOf(update.kind().name());
        if (operator == Operator.SUM && type.isFloating()) {
            // Adding 0.0 would change -0.0.
            return type == ElementType.DOUBLE ? Double.doubleToLongBits(-0.0) : Float.floatToIntBits(-0.0f);
        }
        return new Reduction(type, operator).identity();
    }
}
