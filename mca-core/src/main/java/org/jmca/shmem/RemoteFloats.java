package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** One PE's copy of a {@link FloatArray}. */
public final class RemoteFloats extends Remote<float[]> {
    private static final VarHandle ELEMENT = ValueLayout.JAVA_FLOAT.varHandle();

    RemoteFloats(FloatArray array, int pe) {
        super(array, pe);
    }

    /** Reads one element. */
    public float get(long index) {
        long offset = offsetOf(index, Float.BYTES);
        MemorySegment memory = mapped;
        return memory != null
                ? (float) ELEMENT.getAcquire(memory, offset)
                : Float.intBitsToFloat((int) route.getValue(offset, Float.BYTES));
    }

    /** Writes one element. */
    public void put(long index, float value) {
        long offset = offsetOf(index, Float.BYTES);
        MemorySegment memory = mapped;
        if (memory != null) {
            ELEMENT.setRelease(memory, offset, value);
        } else {
            route.putValue(offset, Float.floatToRawIntBits(value), Float.BYTES);
        }
    }
}
