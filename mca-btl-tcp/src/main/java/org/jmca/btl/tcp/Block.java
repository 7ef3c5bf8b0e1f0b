package org.jmca.btl.tcp;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A buffer of frames in three views: the JIT compiles a ByteBuffer's accesses soonest, payloads are segments, and the
 * kernel takes an address. The collector frees it, so its owner keeps it in a field while the kernel has the address.
 */
record Block(ByteBuffer words, MemorySegment memory, long address) {
    static Block allocate(int capacity) {
        ByteBuffer words = ByteBuffer.allocateDirect(capacity).order(ByteOrder.LITTLE_ENDIAN);
        MemorySegment memory = MemorySegment.ofBuffer(words);
        return new Block(words, memory, memory.address());
    }

    int capacity() {
        return words.capacity();
    }
}
