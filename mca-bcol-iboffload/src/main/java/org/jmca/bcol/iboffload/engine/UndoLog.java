package org.jmca.bcol.iboffload.engine;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jmca.bcol.iboffload.algorithm.Range;
import org.jmca.bcol.iboffload.flow.Pools;
import org.jmca.spi.bcol.Copies;
import org.jspecify.annotations.Nullable;

/** What a tentative step has overwritten, so that a mismatch leaves the caller's memory as it was. */
final class UndoLog {
    private final Pools pools;
    private final long capacity;
    private final List<Range> overwritten = new ArrayList<>();
    private int count;
    private @Nullable MemorySegment copies;
    private long used;

    UndoLog(Pools pools, long capacity) {
        this.pools = pools;
        this.capacity = capacity;
    }

    /** Keeps a copy of the memory, or returns false if there is no room. */
    boolean save(Range range) {
        if (range.length > capacity - used) {
            return false;
        }
        if (copies == null) {
            copies = pools.takeScratch(capacity);
        }
        Copies.copy(range.memory, range.offset, copies, used, range.length);
        if (count == overwritten.size()) {
            overwritten.add(new Range());
        }
        overwritten.get(count++).set(range);
        used += range.length;
        return true;
    }

    /** Puts everything back, the newest first. */
    void undo() {
        for (Range range : overwritten.subList(0, count).reversed()) {
            used -= range.length;
            Copies.copy(requireNonNull(copies), used, range.memory, range.offset, range.length);
        }
        clear();
    }

    void clear() {
        if (copies != null) {
            pools.giveBackScratch(copies);
            copies = null;
            while (count > 0) {
                overwritten.get(--count).clear();
            }
            used = 0;
        }
    }
}
