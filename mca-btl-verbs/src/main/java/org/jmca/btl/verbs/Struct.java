package org.jmca.btl.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A C struct that we allocate. */
record Struct(String name, int size) {
    /** Returns a zeroed one. */
    MemorySegment allocate(Arena arena) {
        return allocate(arena, 1);
    }

    MemorySegment allocate(Arena arena, int count) {
        return arena.allocate((long) size * count, Long.BYTES);
    }
}
