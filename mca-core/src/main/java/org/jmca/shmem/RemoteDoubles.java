package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** One PE's copy of a {@link DoubleArray}. */
public final class RemoteDoubles extends Remote<double[]> {
    private static final VarHandle ELEMENT = ValueLayout.JAVA_DOUBLE.varHandle();

    RemoteDoubles(DoubleArray array, int pe) {
        super(array, pe);
    }

    /** Reads one element. */
    public double get(long index) {
        long offset = offsetOf(index, Double.BYTES);
        MemorySegment memory = mapped;
        return memory != null
                ? (double) ELEMENT.getAcquire(memory, offset)
                : Double.longBitsToDouble(route.getValue(offset, Double.BYTES));
    }

    /** Writes one element. */
    public void put(long index, double value) {
        long offset = offsetOf(index, Double.BYTES);
        MemorySegment memory = mapped;
        if (memory != null) {
            ELEMENT.setRelease(memory, offset, value);
        } else {
            route.putValue(offset, Double.doubleToRawLongBits(value), Double.BYTES);
        }
    }
}
