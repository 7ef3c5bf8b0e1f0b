package org.jmca.core.team;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.util.function.BooleanSupplier;
import org.jmca.core.collective.Operation;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;

/** One team's reductions of single values, which always ride in the exchange. */
public final class Reductions {
    private static final Reduction SUM = new Reduction(ElementType.LONG, Operator.SUM);

    private final Exchange exchange;
    private final Envelope envelope;

    /** The winner of {@link #extreme}. */
    public record Winner(double value, long index, int rank) {}

    Reductions(Exchange exchange) {
        this.exchange = exchange;
        this.envelope = exchange.envelope;
    }

    /** Reduces the bits of one long or double. */
    public long allReduce(long bits, Reduction reduction) {
        return allReduce(CallKind.ALL_REDUCE_ONE.signature(reduction, 0), 1, bits, reduction);
    }

    /** Reduces one word as part of another collective call. */
    public long allReduce(long signature, long argument, long bits, Reduction reduction) {
        exchange.begin(signature, argument, reduction);
        envelope.carryWord(bits);
        exchange.run();
        return envelope.word();
    }

    /** Sums a few words in place. The wait runs {@code meanwhile} on each turn, which returns whether it did any work. */
    public void sum(long signature, long argument, long[] words, BooleanSupplier meanwhile) {
        exchange.begin(signature, argument, SUM);
        envelope.carry(words.length * Long.BYTES);
        for (int i = 0; i < words.length; i++) {
            envelope.payload().setAtIndex(JAVA_LONG, i, words[i]);
        }
        exchange.await(null, meanwhile);
        for (int i = 0; i < words.length; i++) {
            words[i] = word(i);
        }
    }

    /** Finds the least or the greatest value, where a NaN beats all others. Ties go by index, and then by rank. */
    public Winner extreme(boolean greatest, double value, long index) {
        long bits = Double.doubleToRawLongBits(value);
        // With a negative number's other bits flipped, the bits are ordered as the numbers are.
        long ordered = bits < 0 ? bits ^ Long.MAX_VALUE : bits;
        long key = Double.isNaN(value) ? Long.MIN_VALUE : greatest ? ~ordered : ordered;
        exchange.begin((greatest ? CallKind.MAX_AT : CallKind.MIN_AT).signature(), 0, Operation.OVERLAY);
        envelope.carryLeast(key, index, exchange.rank, bits);
        exchange.run();
        return new Winner(Double.longBitsToDouble(word(3)), word(1), (int) word(2));
    }

    private long word(int index) {
        return envelope.payload().getAtIndex(JAVA_LONG, index);
    }
}
