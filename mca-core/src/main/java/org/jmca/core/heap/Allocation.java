package org.jmca.core.heap;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jmca.core.os.Arenas;
import org.jmca.spi.job.Region;

/** The memory of one symmetric array. All views of it, of peers' copies too, share one arena that dies with it. */
public final class Allocation implements Region {
    final HeapSegment home;
    final long padded;

    /** Its number among the job's allocations, once all PEs have their memory. */
    long number;

    private final long offset;
    private final long size;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment local;
    private final UseCount uses = new UseCount();
    private volatile Runnable listener = () -> {};

    Allocation(HeapSegment home, long offset, long size, long padded) {
        this.home = home;
        this.offset = offset;
        this.size = size;
        this.padded = padded;
        this.local = within(home.memory());
    }

    @Override
    public int segment() {
        return home.segment.id();
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public MemorySegment local() {
        return local;
    }

    @Override
    public MemorySegment within(MemorySegment mappedSegment) {
        return mappedSegment.asSlice(offset, size).reinterpret(arena, null);
    }

    /** All of memory, as one segment that dies with this array. It is for checked addresses within views of the array. */
    public MemorySegment addressSpace() {
        return MemorySegment.NULL.reinterpret(Long.MAX_VALUE, arena, null);
    }

    public long number() {
        return number;
    }

    public UseCount uses() {
        return uses;
    }

    /** Gives a clearer message than the arena's own check, which still guards against races. */
    public void checkAlive() {
        uses.checkNotRetired();
    }

    /** Names what runs when the memory dies, before its arena closes. */
    public void onDeath(Runnable listener) {
        this.listener = listener;
    }

    void retire() {
        if (uses.retire()) {
            listener.run();
        }
    }

    void kill() {
        retire();
        Arenas.close(arena);
    }
}
