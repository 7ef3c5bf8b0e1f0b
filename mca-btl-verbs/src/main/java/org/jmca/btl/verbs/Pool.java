package org.jmca.btl.verbs;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** Registered buffers of one size, known by their slot numbers. Any thread may take and give. */
final class Pool {
    static final int EMPTY = -1;

    private final MemorySegment memory;
    private final int size;
    private final int localKey;
    private final int[] free;
    private int available;

    /** Divides all of the memory into buffers. */
    Pool(MemorySegment memory, int size, int localKey) {
        this.memory = memory;
        this.size = size;
        this.localKey = localKey;
        this.available = (int) (memory.byteSize() / size);
        this.free = IntStream.range(0, available).toArray();
    }

    /** Returns a slot, or {@link #EMPTY}. */
    synchronized int take() {
        return available == 0 ? EMPTY : free[--available];
    }

    synchronized void give(int slot) {
        free[available++] = slot;
    }

    synchronized boolean allFree() {
        return available == free.length;
    }

    int count() {
        return free.length;
    }

    int size() {
        return size;
    }

    MemorySegment memory() {
        return memory;
    }

    /** Where a slot starts in {@link #memory}. */
    long offset(int slot) {
        return (long) slot * size;
    }

    long address(int slot) {
        return memory.address() + offset(slot);
    }

    int localKey() {
        return localKey;
    }
}
