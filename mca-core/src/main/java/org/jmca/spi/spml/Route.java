package org.jmca.spi.spml;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jspecify.annotations.Nullable;

/**
 * Puts and gets on one PE's copy of one array, for application threads. Offsets and strides are in bytes, offsets from
 * the array's start, and core has checked them. Local memory may be empty, on the Java heap or off it; every thread can
 * access it, and it is aligned to its elements. No element may be seen in part, so cut transfers at multiples of 8
 * bytes. What is unfinished on return is entered in the {@link org.jmca.spi.job.Ordering}.
 */
public interface Route {
    /**
     * The PE's copy, from {@link org.jmca.spi.job.Region#within}, if core may load and store single elements there
     * itself. It then calls neither {@link #putValue} nor {@link #getValue}. Core does not make {@code free} wait for
     * the calls of a mapped route, so they must reach both arrays through the segments that they were given.
     */
    @Nullable
    MemorySegment mapped();

    /** Whether its methods take a {@code width} of 2. If not, core moves such elements by {@link #put} and {@link #get}. */
    default boolean movesShorts() {
        return false;
    }

    /** Stores the low {@code width} bytes of a value: 1, 4, 8, or 2 if it {@link #movesShorts}. */
    void putValue(long offset, long value, int width);

    /** Loads {@code width} bytes into the low end of the result. */
    long getValue(long offset, int width);

    /** Has finished with the source on return. */
    void put(long offset, MemorySegment source);

    /** May use the source until {@code quiet}. */
    void putAsync(long offset, MemorySegment source);

    /** Has filled the destination on return. */
    void get(long offset, MemorySegment destination);

    /** Has filled the destination after {@code quiet}. */
    void getAsync(long offset, MemorySegment destination);

    /** Like {@link #put}, with remote elements of {@code width} bytes that start {@code stride} bytes apart. */
    void putStrided(long offset, long stride, MemorySegment source, int width);

    /** Like {@link #get}, with remote elements of {@code width} bytes that start {@code stride} bytes apart. */
    void getStrided(long offset, long stride, MemorySegment destination, int width);

    /** Like {@link #put}, and posts an atomic to the same PE that takes effect after the data, and leaves at once. */
    void putSignal(long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value);

    /** Like {@link #putSignal}, and may use the source until {@code quiet}. */
    default void putSignalAsync(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        putSignal(offset, source, signals, signalOffset, op, value);
    }

    /**
     * Starts to replace each of {@code count} indices in the array, from {@code words[from]} on, with the element that it
     * names, in the low end of the word. The width may be 2. The caller waits for {@code arrivals}, not with {@code
     * quiet}. By default this is a loop, which waits for each element of a copy that is not mapped.
     */
    default void gather(int width, long[] words, int from, int count, Arrivals arrivals) {
        MemorySegment memory = mapped();
        if (memory != null) {
            IndexedAccess.gather(memory, width, words, from, count);
        } else if (width != Short.BYTES || movesShorts()) {
            for (int at = from; at < from + count; at++) {
                words[at] = getValue(words[at] * width, width);
            }
        } else {
            short[] element = new short[1];
            for (int at = from; at < from + count; at++) {
                get(words[at] * width, MemorySegment.ofArray(element));
                words[at] = element[0];
            }
        }
        arrivals.arrived(count, null);
    }

    /**
     * Like {@link #put}, for {@code count} pairs of an index in the array and an element, from {@code pairs[from]} on.
     * The width may be 2. Of the pairs with one index, any may win.
     */
    default void scatter(int width, long[] pairs, int from, int count) {
        MemorySegment memory = mapped();
        if (memory != null) {
            IndexedAccess.scatter(memory, width, pairs, from, count);
            return;
        }
        for (int at = from; at < from + 2 * count; at += 2) {
            if (width != Short.BYTES || movesShorts()) {
                putValue(pairs[at] * width, pairs[at + 1], width);
            } else {
                put(pairs[at] * width, MemorySegment.ofArray(new short[] {(short) pairs[at + 1]}));
            }
        }
    }

    /** Counts the elements of a {@link #gather}. */
    @FunctionalInterface
    interface Arrivals {
        /**
         * Reports, from any context, that the route has finished with so many more of the words.
         *
         * @param refusal why they hold no elements, as the message of the caller's exception; or null
         */
        void arrived(int count, @Nullable String refusal);
    }
}
