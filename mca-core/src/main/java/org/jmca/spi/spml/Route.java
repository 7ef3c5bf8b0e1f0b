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
}
