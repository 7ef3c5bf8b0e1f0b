package org.jmca.spi.amo;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Atomics on one PE's copy of one array, for application threads. Offsets are bytes from the array's start, and core
 * has checked them. With a width of 4, only the low half of an operand or a result counts. One thread's operations on
 * one route take effect in the order called. What is unfinished on return is entered in the {@link
 * org.jmca.spi.job.Ordering}.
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
}
