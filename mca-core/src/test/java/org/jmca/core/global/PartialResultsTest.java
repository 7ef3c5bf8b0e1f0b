package org.jmca.core.global;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.testng.annotations.Test;

@Test
public class PartialResultsTest {
    public void aLoneOperandComesOutUnchangedAndAnUntouchedElementNotAtAll() {
        for (ElementType type : ElementType.values()) {
            for (Update.Kind kind : Update.Kind.values()) {
                if (kind != Update.Kind.REPLACE && Update.exists(type, kind)) {
                    long negative = bitsOf(type, -3);
                    long positive = bitsOf(type, 5);
                    assertThat(pairsOf(new Update(type, kind), 11, 13, negative, positive))
                            .as("%s of %s", kind, type)
                            .containsExactly(1, negative, 3, positive);
                }
            }
        }
    }

    public void aSumKeepsTheSignOfZero() {
        Update sum = new Update(ElementType.DOUBLE, Update.Kind.SUM);
        long minusZero = Double.doubleToLongBits(-0.0);
        assertThat(pairsOf(sum, 10, 12, minusZero, 0)).containsExactly(2, 0);
    }

    private static long bitsOf(ElementType type, int value) {
        return switch (type) {
            case DOUBLE -> Double.doubleToLongBits(value);
            case FLOAT -> Float.floatToIntBits(value);
            default -> value;
        };
    }

    /** Combines two indices and their operands, and returns the pairs for the elements from 10 on. */
    private static long[] pairsOf(Update update, long... words) {
        PartialResults results = new PartialResults(update, new long[15]);
        results.combine(words, 2);
        long[] pairs = new long[10];
        return Arrays.copyOf(pairs, 2 * results.toPairs(10, 0, 5, pairs));
    }
}
