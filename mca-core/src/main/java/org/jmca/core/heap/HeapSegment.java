package org.jmca.core.heap;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jmca.spi.job.Segment;

/**
 * One segment's free ranges, and its pages. Every PE makes the same calls, so all choose the same offsets. Pages are
 * taken from the system and given back in chunks, so that most small arrays cost no system call.
 */
final class HeapSegment {
    static final long NO_ROOM = -1;

    /** The size of a huge page, so that giving back a chunk splits none. */
    static final long CHUNK = 2L << 20;

    final Segment segment;
    final long address;
    final long size;

    /** Whether it is for arrays of a chunk or more. */
    final boolean large;

    private final TreeMap<Long, Long> free = new TreeMap<>();

    /** The chunks that have been handed out since they were last given back. The others are zero. */
    private final BitSet taken = new BitSet();

    /** Whether a transport has registered all pages. An adapter would go on using those that were given back. */
    private final boolean pinned;

    HeapSegment(Segment segment, boolean large, boolean pinned) {
        this.segment = segment;
        this.address = memory().address();
        this.size = memory().byteSize();
        this.large = large;
        this.pinned = pinned;
        free.put(0L, size);
    }

    MemorySegment memory() {
        return segment.shared().memory();
    }

    /** The offset of the first free range that is long enough, or {@link #NO_ROOM}. */
    long find(long bytes) {
        for (Map.Entry<Long, Long> range : free.entrySet()) {
            if (range.getValue() >= bytes) {
                return range.getKey();
            }
        }
        return NO_ROOM;
    }

    /** How many bytes {@link #take} would need from the system. */
    long growthFor(long offset, long bytes) {
        long growth = 0;
        for (int chunk = chunkAt(offset); !pinned && startOf(chunk) < offset + bytes; chunk++) {
            growth += taken.get(chunk) ? 0 : sizeOf(chunk);
        }
        return growth;
    }

    /** Takes and zeroes the start of the range that {@link #find} returned. If it throws, nothing is taken. */
    void take(long offset, long bytes) throws IOException {
        long rest = Objects.requireNonNull(free.remove(offset)) - bytes;
        if (rest > 0) {
            free.put(offset + bytes, rest);
        }
        try {
            prepare(offset, offset + bytes);
        } catch (IOException e) {
            give(offset, bytes);
            throw e;
        }
    }

    /** Frees a range, and gives back the chunks that this leaves empty, unless they are pinned or all goes anyway. */
    void give(long offset, long bytes) {
        Long after = free.remove(offset + bytes);
        long end = offset + bytes + (after == null ? 0 : after);
        Map.Entry<Long, Long> before = free.lowerEntry(offset);
        long start = before != null && before.getKey() + before.getValue() == offset ? before.getKey() : offset;
        free.put(start, end - start);
        if (!pinned && !isEmpty()) {
            releaseChunksWithin(start, end);
        }
    }

    boolean isEmpty() {
        return free.getOrDefault(0L, 0L) == size;
    }

    private void prepare(long start, long end) throws IOException {
        for (int chunk = chunkAt(start); startOf(chunk) < end; chunk++) {
            if (taken.get(chunk)) {
                long from = Math.max(start, startOf(chunk));
                memory().asSlice(from, Math.min(end, startOf(chunk + 1)) - from).fill((byte) 0);
            } else {
                segment.shared().reserve(startOf(chunk), sizeOf(chunk));
                taken.set(chunk);
            }
        }
    }

    private void releaseChunksWithin(long start, long end) {
        int chunk = taken.nextSetBit(chunkAt(start + CHUNK - 1));
        for (; chunk >= 0 && startOf(chunk) + sizeOf(chunk) <= end; chunk = taken.nextSetBit(chunk + 1)) {
            if (segment.shared().release(startOf(chunk), sizeOf(chunk))) {
                taken.clear(chunk);
            }
        }
    }

    private long sizeOf(int chunk) {
        return Math.min(CHUNK, size - startOf(chunk));
    }

    private static long startOf(int chunk) {
        return chunk * CHUNK;
    }

    private static int chunkAt(long offset) {
        return (int) (offset / CHUNK);
    }
}
