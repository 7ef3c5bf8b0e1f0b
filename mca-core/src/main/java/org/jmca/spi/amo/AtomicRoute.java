package org.jmca.spi.amo;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.job.LocalBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Atomics on one PE's copy of one array, for application threads. Offsets are bytes from the array's start, and core
 * has checked them. With a width of 4, only the low half of an operand or a result counts. One thread's operations on
 * one route take effect in the order called. What is unfinished on return is entered in the {@link
 * org.jmca.spi.job.Ordering}.
 *
 * <p>The default methods build floating-point and bulk operations from the four abstract ones, an element at a time. A
 * route that needs a round trip for those should override them. All are atomic for each element, not for a whole run.
 */
public interface AtomicRoute {
    /**
     * The array's memory, if {@link #post} and {@link #fetch} are no more than {@link AtomicOp}'s instructions on it.
     * Core may then use those itself.
     */
    default @Nullable MemorySegment mapped() {
        return null;
    }

    /** Starts an operation whose old value nobody wants. */
    void post(AtomicOp op, long offset, long value);

    /** Carries out an operation and returns the old value. */
    long fetch(AtomicOp op, long offset, long value);

    /** Returns the value. */
    long read(long offset);

    /** Stores {@code value} if the word is as expected, and returns the old value. */
    long compareAndExchange(long offset, long expected, long value);

    /** Starts an update whose old value nobody wants. Its width is the route's, here and below. */
    default void update(Update update, long offset, long operand) {
        AtomicOp op = update.instruction();
        if (op != null) {
            post(op, offset, operand);
        } else {
            getAndUpdate(update, offset, operand);
        }
    }

    /** Carries out an update and returns the old value. */
    default long getAndUpdate(Update update, long offset, long operand) {
        MemorySegment memory = mapped();
        if (memory != null) {
            return update.fetch(memory, offset, operand);
        }
        AtomicOp op = update.instruction();
        if (op != null) {
            return fetch(op, offset, operand);
        }
        // The first guess saves a read: an exchange that fails returns the value too.
        for (long guess = 0, found; ; guess = found) {
            found = update.narrow(compareAndExchange(offset, guess, update.apply(guess, operand)));
            if (found == guess || update.apply(found, operand) == found) {
                return found;
            }
        }
    }

    /** Starts an update of a run of elements, one for each operand. It has finished with the operands on return. */
    default void accumulate(Update update, long offset, LocalBuffer operands) {
        for (long i = 0; i < operands.length(); i++) {
            update(update, offset + i * update.width(), operands.get(i));
        }
    }

    /**
     * Starts an update of the elements that {@code count} pairs name, from {@code pairs[from]} on. A pair is an index in
     * the array, which may repeat, and an operand. It has finished with the pairs on return.
     */
    default void accumulateIndexed(Update update, long[] pairs, int from, int count) {
        MemorySegment memory = mapped();
        if (memory != null) {
            update.applyAll(memory, pairs, from, count);
            return;
        }
        for (int at = from; at < from + 2 * count; at += 2) {
            update(update, pairs[at] * update.width(), pairs[at + 1]);
        }
    }

    /**
     * Like {@link #accumulate}, and has stored the old values in {@code previous} after {@code quiet}. The two buffers
     * have the same length, and may be the same elements.
     */
    default void getAndUpdateAsync(Update update, long offset, LocalBuffer operands, LocalBuffer previous) {
        for (long i = 0; i < operands.length(); i++) {
            previous.set(i, getAndUpdate(update, offset + i * update.width(), operands.get(i)));
        }
    }

    /** Does {@link #compareAndExchange} for a run of elements, in the manner of {@link #getAndUpdateAsync}. */
    default void compareAndExchangeAsync(long offset, LocalBuffer expected, LocalBuffer values, LocalBuffer previous) {
        for (long i = 0; i < values.length(); i++) {
            previous.set(i, compareAndExchange(offset + i * values.width(), expected.get(i), values.get(i)));
        }
    }
}
