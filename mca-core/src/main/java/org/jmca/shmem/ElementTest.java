package org.jmca.shmem;

/**
 * The condition of a wait on many elements, such as {@link LongArray#awaitAny(long, long, ElementTest)}. It runs on
 * the waiting thread, any number of times for each element.
 */
@FunctionalInterface
public interface ElementTest {
    /** Whether the element passes. The index counts from the start of the array, not of the range. */
    boolean test(long index, long value);
}
