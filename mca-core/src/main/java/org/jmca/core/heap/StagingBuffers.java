package org.jmca.core.heap;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Packed memory through which elements with gaps pass, a piece at a time. A few buffers are kept for any thread. */
public final class StagingBuffers {
    /** Long enough to hide a piece's round trip, and short enough to stay in the second-level cache. */
    public static final int SIZE = 256 << 10;

    private static final int KEPT = 8;

    private final AtomicReferenceArray<@Nullable MemorySegment> kept = new AtomicReferenceArray<>(KEPT);

    /** Returns {@link #SIZE} bytes on the Java heap, aligned for any element. */
    public MemorySegment take() {
        for (int slot = 0; slot < KEPT; slot++) {
            MemorySegment buffer = kept.get(slot);
            if (buffer != null && kept.compareAndSet(slot, buffer, null)) {
                return buffer;
            }
        }
        return MemorySegment.ofArray(new long[SIZE / Long.BYTES]);
    }

    /** Takes a buffer back. One whose call has thrown may still be in use, so leave that to the collector. */
    public void give(MemorySegment buffer) {
        int slot = 0;
        while (slot < KEPT && !kept.compareAndSet(slot, null, buffer)) {
            slot++;
        }
    }
}
