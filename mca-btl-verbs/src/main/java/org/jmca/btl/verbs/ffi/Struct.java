package org.jmca.btl.verbs.ffi;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A C struct that we allocate. */
public record Struct(String name, int size) {
    /** Returns a zeroed one. */
    public MemorySegment allocate(Arena arena) {
        return allocate(arena, 1);
    }

    public MemorySegment allocate(Arena arena, int count) {
        return arena.allocate((long) size * count, Long.BYTES);
    }
}
