package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** One PE's copy of a {@link ShortArray}. */
public final class RemoteShorts extends Remote<short[]> {
    private static final VarHandle ELEMENT = ValueLayout.JAVA_SHORT.varHandle();

    RemoteShorts(SymmetricArray<short[]> array, int pe, @Nullable ShmemContext context) {
        super(array, pe, context);
    }

    /** Reads one element. */
    public short get(long index) {
        long offset = offsetOf(index, Short.BYTES);
        MemorySegment memory = mapped;
        if (memory != null) {
            short value = (short) ELEMENT.get(memory, offset);
            VarHandle.acquireFence();
            return value;
        }
        if (route.movesShorts()) {
            return (short) route.getValue(offset, Short.BYTES);
        }
        short[] value = new short[1];
        route.get(offset, MemorySegment.ofArray(value));
        return value[0];
    }

    /** Writes one element. */
    public void put(long index, short value) {
        long offset = offsetOf(index, Short.BYTES);
        MemorySegment memory = mapped;
        if (memory != null) {
            VarHandle.releaseFence();
            ELEMENT.set(memory, offset, value);
        } else if (route.movesShorts()) {
            route.putValue(offset, value, Short.BYTES);
        } else {
            route.put(offset, MemorySegment.ofArray(new short[] {value}));
        }
    }
}
