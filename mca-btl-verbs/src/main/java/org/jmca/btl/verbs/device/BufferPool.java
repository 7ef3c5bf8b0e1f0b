package org.jmca.btl.verbs.device;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** Registered buffers of one size, known by their slot numbers. Any thread may take and give. */
public final class BufferPool {
    public static final int EMPTY = -1;

    public final MemorySegment memory;
    public final int size;
    public final int localKey;
    private final int[] free;
    private int available;

    /** Divides all of the memory into buffers. */
    BufferPool(MemorySegment memory, int size, int localKey) {
        this.memory = memory;
        this.size = size;
        this.localKey = localKey;
        this.available = (int) (memory.byteSize() / size);
        this.free = IntStream.range(0, available).toArray();
    }

    /** Returns a slot, or {@link #EMPTY}. */
    public synchronized int take() {
        return available == 0 ? EMPTY : free[--available];
    }

    public synchronized void give(int slot) {
        free[available++] = slot;
    }

    public synchronized boolean allFree() {
        return available == free.length;
    }

    public int count() {
        return free.length;
    }

    /** Where a slot starts in {@link #memory}. */
    public long offset(int slot) {
        return (long) slot * size;
    }

    public long address(int slot) {
        return memory.address() + offset(slot);
    }
}
