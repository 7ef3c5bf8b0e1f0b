package org.jmca.bcol.iboffload.engine;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jmca.bcol.iboffload.flow.Pools;
import org.jmca.spi.bcol.Copies;
import org.jspecify.annotations.Nullable;

/** What a tentative step has overwritten, so that a mismatch leaves the caller's memory as it was. */
final class UndoLog {
    private final Pools pools;
    private final long capacity;
    private final List<MemorySegment> overwritten = new ArrayList<>();
    private @Nullable MemorySegment copies;
    private long used;

    UndoLog(Pools pools, long capacity) {
        this.pools = pools;
        this.capacity = capacity;
    }

    /** Keeps a copy of the memory, or returns false if there is no room. */
    boolean save(MemorySegment memory) {
        if (memory.byteSize() > capacity - used) {
            return false;
        }
        if (copies == null) {
            copies = pools.takeScratch(capacity);
        }
        Copies.copy(memory, 0, copies, used, memory.byteSize());
        overwritten.add(memory);
        used += memory.byteSize();
        return true;
    }

    /** Puts everything back, the newest first. */
    void undo() {
        for (MemorySegment memory : overwritten.reversed()) {
            used -= memory.byteSize();
            Copies.copy(requireNonNull(copies), used, memory, 0, memory.byteSize());
        }
        clear();
    }

    void clear() {
        if (copies != null) {
            pools.giveBackScratch(copies);
            copies = null;
            overwritten.clear();
            used = 0;
        }
    }
}
