package org.jmca.btl.tcp.frame;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Native memory in three views: the JIT compiles a ByteBuffer's accesses soonest, payloads are segments, and the kernel
 * takes an address. It lasts as long as the transport's arena.
 */
public record FrameBuffer(ByteBuffer words, MemorySegment memory, long address) {
    static final int CACHE_LINE = 64;

    /** An outgrown buffer stays in the arena. Large steps keep that waste small. */
    static final long GROWTH = 4;

    static final FrameBuffer EMPTY = new FrameBuffer(ByteBuffer.allocate(0), MemorySegment.NULL, 0);

    public static FrameBuffer allocate(Arena arena, int capacity) {
        MemorySegment memory = arena.allocate(capacity, CACHE_LINE);
        return new FrameBuffer(memory.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN), memory, memory.address());
    }

    int capacity() {
        return words.capacity();
    }
}
