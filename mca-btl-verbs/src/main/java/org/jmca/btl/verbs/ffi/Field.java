package org.jmca.btl.verbs.ffi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** A member of a C struct. Since it is a record, the JIT folds a constant one's accessors into one load or store. */
public record Field(String struct, String member, int offset, int size) {
    private static final ValueLayout.OfLong NETWORK_LONG = JAVA_LONG.withOrder(ByteOrder.BIG_ENDIAN);

    /** Reads it, as unsigned, from the struct that starts at {@code base}. */
    public long get(MemorySegment memory, long base) {
        return switch (size) {
            case 1 -> Byte.toUnsignedLong(memory.get(JAVA_BYTE, base + offset));
            case 2 -> Short.toUnsignedLong(memory.get(JAVA_SHORT, base + offset));
            case 4 -> Integer.toUnsignedLong(memory.get(JAVA_INT, base + offset));
            default -> memory.get(JAVA_LONG, base + offset);
        };
    }

    public long get(MemorySegment memory) {
        return get(memory, 0);
    }

    public int getInt(MemorySegment memory) {
        return (int) get(memory, 0);
    }

    /** Reads it from a struct that the library owns. */
    public long at(long address) {
        return get(MemorySegment.ofAddress(address).reinterpret((long) offset + size));
    }

    public void set(MemorySegment memory, long value) {
        switch (size) {
            case 1 -> memory.set(JAVA_BYTE, offset, (byte) value);
            case 2 -> memory.set(JAVA_SHORT, offset, (short) value);
            case 4 -> memory.set(JAVA_INT, offset, (int) value);
            default -> memory.set(JAVA_LONG, offset, value);
        }
    }

    public long getBigEndian(MemorySegment memory) {
        return memory.get(NETWORK_LONG, offset);
    }

    public void setBigEndian(MemorySegment memory, long value) {
        memory.set(NETWORK_LONG, offset, value);
    }

    /** The member, where it is a struct itself. */
    public MemorySegment slice(MemorySegment memory) {
        return memory.asSlice(offset, size);
    }
}
