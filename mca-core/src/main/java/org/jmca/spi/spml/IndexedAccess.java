package org.jmca.spi.spml;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The loops of {@link Route#gather} and {@link Route#scatter} on memory that this PE can access: a mapped copy, or its
 * own when it serves a message. An index outside the memory throws {@link IndexOutOfBoundsException}.
 */
public final class IndexedAccess {
    private IndexedAccess() {}

    /** Replaces each of {@code count} indices, from {@code words[from]} on, with the element that it names. */
    public static void gather(MemorySegment memory, int width, long[] words, int from, int count) {
        for (int at = from; at < from + count; at++) {
            words[at] = load(memory, width, words[at]);
        }
        VarHandle.acquireFence();
    }

    /** Stores {@code count} pairs of an index and an element, from {@code pairs[from]} on. */
    public static void scatter(MemorySegment memory, int width, long[] pairs, int from, int count) {
        VarHandle.releaseFence();
        for (int at = from; at < from + 2 * count; at += 2) {
            store(memory, width, pairs[at], pairs[at + 1]);
        }
    }

    /** Loads the element of that index with one plain access. */
    public static long load(MemorySegment memory, int width, long index) {
        if (width == Long.BYTES) {
            return memory.get(JAVA_LONG_UNALIGNED, index * Long.BYTES);
        }
        if (width == Integer.BYTES) {
            return memory.get(JAVA_INT_UNALIGNED, index * Integer.BYTES);
        }
        return width == Short.BYTES
                ? memory.get(JAVA_SHORT_UNALIGNED, index * Short.BYTES)
                : memory.get(JAVA_BYTE, index);
    }

    private static void store(MemorySegment memory, int width, long index, long value) {
        if (width == Long.BYTES) {
            memory.set(JAVA_LONG_UNALIGNED, index * Long.BYTES, value);
        } else if (width == Integer.BYTES) {
            memory.set(JAVA_INT_UNALIGNED, index * Integer.BYTES, (int) value);
        } else if (width == Short.BYTES) {
            memory.set(JAVA_SHORT_UNALIGNED, index * Short.BYTES, (short) value);
        } else {
            memory.set(JAVA_BYTE, index, (byte) value);
        }
    }
}
