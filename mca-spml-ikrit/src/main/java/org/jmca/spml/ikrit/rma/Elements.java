package org.jmca.spml.ikrit.rma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Moves elements of 1, 2, 4 or 8 bytes, each in one access. */
public final class Elements {
    private Elements() {}

    static long load(MemorySegment memory, long offset, int width) {
        return switch (width) {
            case Long.BYTES -> memory.get(JAVA_LONG_UNALIGNED, offset);
            case Integer.BYTES -> memory.get(JAVA_INT_UNALIGNED, offset);
            case Short.BYTES -> memory.get(JAVA_SHORT_UNALIGNED, offset);
            default -> memory.get(JAVA_BYTE, offset);
        };
    }

    static void store(MemorySegment memory, long offset, long value, int width) {
        switch (width) {
            case Long.BYTES -> memory.set(JAVA_LONG_UNALIGNED, offset, value);
            case Integer.BYTES -> memory.set(JAVA_INT_UNALIGNED, offset, (int) value);
            case Short.BYTES -> memory.set(JAVA_SHORT_UNALIGNED, offset, (short) value);
            default -> memory.set(JAVA_BYTE, offset, (byte) value);
        }
    }

    /** Spreads {@code length} packed bytes over elements that start {@code stride} bytes apart. */
    static void scatter(
            MemorySegment packed, long from, long length, MemorySegment spread, long offset, long stride, int width) {
        for (long done = 0, at = offset; done < length; done += width, at += stride) {
            store(spread, at, load(packed, from + done, width), width);
        }
    }

    /** Fills {@code packed} with elements that start {@code stride} bytes apart. */
    static void gather(MemorySegment spread, long offset, long stride, MemorySegment packed, int width) {
        for (long done = 0, at = offset; done < packed.byteSize(); done += width, at += stride) {
            store(packed, done, load(spread, at, width), width);
        }
    }

    /** Memory on the Java heap that is aligned for any element. */
    public static MemorySegment allocate(int length) {
        return MemorySegment.ofArray(new long[Math.ceilDiv(length, Long.BYTES)]).asSlice(0, length);
    }
}
