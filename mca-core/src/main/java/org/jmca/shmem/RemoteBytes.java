package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** One PE's copy of a {@link ByteArray}. */
public final class RemoteBytes extends Remote<byte[]> {
    RemoteBytes(SymmetricArray<byte[]> array, int pe, @Nullable ShmemContext context) {
        super(array, pe, context);
    }

    /** Reads one element. */
    public byte get(long index) {
        long offset = offsetOf(index, Byte.BYTES);
        MemorySegment memory = mapped;
        byte value =
                memory != null ? memory.get(ValueLayout.JAVA_BYTE, offset) : (byte) route.getValue(offset, Byte.BYTES);
        VarHandle.acquireFence();
        return value;
    }

    /** Writes one element. */
    public void put(long index, byte value) {
        long offset = offsetOf(index, Byte.BYTES);
        MemorySegment memory = mapped;
        if (memory != null) {
            VarHandle.releaseFence();
            memory.set(ValueLayout.JAVA_BYTE, offset, value);
        } else {
            route.putValue(offset, value, Byte.BYTES);
        }
    }
}
