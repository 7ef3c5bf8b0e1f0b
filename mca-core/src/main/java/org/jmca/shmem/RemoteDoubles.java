package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * One PE's copy of a {@link DoubleArray}. Its atomics are atomic against each other, from every PE and thread; a put that
 * races with one may overwrite it. Those that return nothing complete like puts.
 */
public final class RemoteDoubles extends Remote<double[]> {
    private static final VarHandle ELEMENT = ValueLayout.JAVA_DOUBLE.varHandle();
    private static final Update SUM = new Update(ElementType.DOUBLE, Update.Kind.SUM);

    RemoteDoubles(SymmetricArray<double[]> array, int pe, @Nullable ShmemContext context) {
        super(array, pe, context);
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

    /** Adds to an element, atomically. Additions that race are rounded in the order in which they take effect. */
    public void add(long index, double value) {
        atomics().update(SUM, offsetOf(index, Double.BYTES), Double.doubleToRawLongBits(value));
    }

    /** Replaces an element, atomically. */
    public void setAtomic(long index, double value) {
        atomics().post(AtomicOp.SWAP, offsetOf(index, Double.BYTES), Double.doubleToRawLongBits(value));
    }

    /** Does {@link #add}, and returns the old value. */
    public double getAndAdd(long index, double value) {
        long old = atomics().getAndUpdate(SUM, offsetOf(index, Double.BYTES), Double.doubleToRawLongBits(value));
        return Double.longBitsToDouble(old);
    }

    /** Does {@link #setAtomic}, and returns the old value. */
    public double getAndSet(long index, double value) {
        long old = atomics().fetch(AtomicOp.SWAP, offsetOf(index, Double.BYTES), Double.doubleToRawLongBits(value));
        return Double.longBitsToDouble(old);
    }

    /** Reads an element, atomically. */
    public double getAtomic(long index) {
        return Double.longBitsToDouble(atomics().read(offsetOf(index, Double.BYTES)));
    }

    /**
     * Replaces an element if it is as expected, atomically, and returns what was there. It compares bits, so 0.0 differs
     * from -0.0, and a NaN matches itself.
     */
    public double compareAndExchange(long index, double expected, double value) {
        long old = atomics()
                .compareAndExchange(
                        offsetOf(index, Double.BYTES),
                        Double.doubleToRawLongBits(expected),
                        Double.doubleToRawLongBits(value));
        return Double.longBitsToDouble(old);
    }
}
