package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;

import java.util.SplittableRandom;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.LocalBuffer;

/** Drives a route's updates on one PE's share of an array, and knows what each must find. */
final class UpdateModel {
    static final int RUN = 3;

    private final Pe<Atomics> pe;
    private final AtomicRoute route;
    private final ElementType type;
    private final long first;
    private final long offset;
    private final long[] elements = new long[RUN];
    private final SplittableRandom random;

    UpdateModel(Pe<Atomics> pe, AtomicRoute route, ElementType type) {
        this.pe = pe;
        this.route = route;
        this.type = type;
        this.first = (long) pe.me * RUN;
        this.offset = first * type.width();
        this.random = new SplittableRandom(pe.me);
    }

    void exercise(Update update) {
        LocalBuffer single = operands();
        route.update(update, offset, single.get(0));
        apply(update, 0, single.get(0));
        long found = route.getAndUpdate(update, offset, single.get(1));
        assertEquals(type.width() == 4 ? (int) found : found, elements[0], "what a single " + update + " found");
        apply(update, 0, single.get(1));

        route.accumulate(update, offset, applied(update));
        long[] pairs = {-1, first + 2, single.get(0), first, single.get(1), first + 2, single.get(2)};
        route.accumulateIndexed(update, pairs, 1, 3);
        for (int at = 1; at < pairs.length; at += 2) {
            apply(update, (int) (pairs[at] - first), pairs[at + 1]);
        }

        long[] old = elements.clone();
        LocalBuffer previous = operands();
        route.getAndUpdateAsync(update, offset, applied(update), previous);
        expectAfterQuiet(previous, old, "a run of " + update);
    }

    /** The first element is not as expected, and the others are. */
    void compareAndExchange() {
        LocalBuffer expected = operands();
        LocalBuffer values = operands();
        LocalBuffer previous = operands();
        for (int i = 0; i < RUN; i++) {
            expected.set(i, i == 0 ? ~elements[i] : elements[i]);
        }
        route.compareAndExchangeAsync(offset, expected, values, previous);
        expectAfterQuiet(previous, elements, "a run of exchanges");
        for (int i = 0; i < RUN; i++) {
            long found = route.read(offset + (long) i * type.width());
            assertEquals(type.width() == 4 ? (int) found : found, i == 0 ? elements[0] : values.get(i), "exchanged");
        }
    }

    private void expectAfterQuiet(LocalBuffer previous, long[] old, String what) {
        pe.shmem.quiet();
        for (int i = 0; i < RUN; i++) {
            assertEquals(previous.get(i), old[i], "what " + what + " found in element " + i);
        }
    }

    /** Operands that the model has taken already. */
    private LocalBuffer applied(Update update) {
        LocalBuffer operands = operands();
        for (int i = 0; i < RUN; i++) {
            apply(update, i, operands.get(i));
        }
        return operands;
    }

    private void apply(Update update, int index, long operand) {
        elements[index] = update.apply(elements[index], operand);
    }

    /** About half of the buffers have gaps. */
    private LocalBuffer operands() {
        LocalBuffer buffer =
                LocalBuffer.of(type.newArray(2 * RUN), type.width()).strided(0, random.nextInt(1, 3), RUN, 1);
        for (int i = 0; i < RUN; i++) {
            buffer.set(
                    i,
                    switch (type) {
                        case DOUBLE -> Double.doubleToLongBits(random.nextDouble(-2, 2));
                        case FLOAT -> Float.floatToIntBits(random.nextFloat(-2, 2));
                        default -> random.nextLong();
                    });
        }
        return buffer;
    }
}
