package org.jmca.pml.tagged;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/** Java arrays for unexpected messages, kept for reuse in sizes that are powers of two. It is not thread-safe. */
final class BufferPool {
    private static final long SMALLEST = 64;
    private static final long LARGEST = 4 << 20;
    private static final long MOST_KEPT = 2 * LARGEST;

    private final List<ArrayDeque<MemorySegment>> free = Stream.generate(ArrayDeque<MemorySegment>::new)
            .limit(sizeClass(LARGEST) + 1L)
            .toList();
    private long kept;

    MemorySegment take(long size) {
        if (size > LARGEST) {
            return allocate(size);
        }
        MemorySegment buffer = free.get(sizeClass(size)).poll();
        if (buffer == null) {
            return allocate(1L << sizeClass(size));
        }
        kept -= buffer.byteSize();
        return buffer;
    }

    void give(MemorySegment buffer) {
        if (buffer.byteSize() <= Math.min(LARGEST, MOST_KEPT - kept)) {
            kept += buffer.byteSize();
            free.get(sizeClass(buffer.byteSize())).push(buffer);
        }
    }

    private static MemorySegment allocate(long size) {
        return MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(size, Long.BYTES))]);
    }

    private static int sizeClass(long size) {
        return Long.SIZE - Long.numberOfLeadingZeros(Math.max(size, SMALLEST) - 1);
    }
}
