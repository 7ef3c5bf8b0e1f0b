package org.jmca.bcol.iboffload.flow;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.spi.bcol.Envelope;

/** The memory that all groups share: a free list per queue, one of descriptors, and the algorithms' scratch. */
public final class Pools {
    /** The number of free lists. */
    public static final int COUNT = 4;

    /** The index of the descriptors' list. The others' are their queues'; credits need no memory. */
    public static final int DESCRIPTORS = 3;

    /** A longer copy would only leave the cache, and enlarge the pool. */
    private static final int LONGEST_PACKED = 256 << 10;

    public final Fragment dummy = Fragment.dummy();
    private final Arena arena = Arena.ofShared();
    private final FreeList[] lists;
    private final ArrayDeque<MemorySegment> scratch = new ArrayDeque<>();

    public Pools(Settings settings) {
        lists = new FreeList[] {
            new FreeList(settings, arena, Envelope.MAX_BYTES),
            new FreeList(settings, arena, settings.eagerLimit),
            new FreeList(settings, arena, Math.min(settings.maxFragment, LONGEST_PACKED)),
            new FreeList(settings, arena, 0)
        };
    }

    public FreeList get(int index) {
        return lists[index];
    }

    public FreeList of(Queue queue) {
        return lists[queue.index];
    }

    /** Returns at least that much. Sizes are powers of two, so the ones that prove too small add up to less than that. */
    public MemorySegment takeScratch(long bytes) {
        MemorySegment kept = scratch.poll();
        return kept != null && kept.byteSize() >= bytes
                ? kept
                : arena.allocate(Long.highestOneBit(2 * Math.max(bytes, 1) - 1), Long.BYTES);
    }

    public void giveBackScratch(MemorySegment memory) {
        scratch.push(memory);
    }

    /** Frees all memory. No transport is polled any more, so none reads a fragment. */
    public void close() {
        arena.close();
    }

    public int fragmentsInUse() {
        int count = 0;
        for (FreeList list : lists) {
            count += list.inUse();
        }
        return count;
    }

    @Override
    public String toString() {
        return "fragments made: " + lists[0].made() + " barrier, " + lists[1].made() + " regular, " + lists[2].made()
                + " large, " + lists[DESCRIPTORS].made() + " zero-copy";
    }
}
