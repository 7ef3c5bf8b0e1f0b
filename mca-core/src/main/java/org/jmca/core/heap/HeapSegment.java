package org.jmca.core.heap;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jmca.spi.job.Segment;

/** The free ranges of one segment. Every PE makes the same calls, so all choose the same offsets. */
final class HeapSegment {
    static final long NO_ROOM = -1;

    final Segment segment;
    final long size;

    /** Memory below this has been handed out before: its pages are reserved, and it may not be zero. */
    long touched;

    private final TreeMap<Long, Long> free = new TreeMap<>();

    HeapSegment(Segment segment) {
        this.segment = segment;
        this.size = segment.shared().memory().byteSize();
        free.put(0L, size);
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

    /** Takes the start of the range that {@link #find} returned. */
    void take(long offset, long bytes) {
        long rest = Objects.requireNonNull(free.remove(offset)) - bytes;
        if (rest > 0) {
            free.put(offset + bytes, rest);
        }
    }

    void give(long offset, long bytes) {
        Long after = free.remove(offset + bytes);
        long length = after == null ? bytes : bytes + after;
        Map.Entry<Long, Long> before = free.lowerEntry(offset);
        if (before != null && before.getKey() + before.getValue() == offset) {
            free.put(before.getKey(), before.getValue() + length);
        } else {
            free.put(offset, length);
        }
    }

    boolean isEmpty() {
        return free.getOrDefault(0L, 0L) == size;
    }
}
