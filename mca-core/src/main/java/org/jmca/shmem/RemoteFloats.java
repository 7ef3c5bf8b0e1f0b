package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * One PE's copy of a {@link FloatArray}. Its atomics are atomic against each other, from every PE and thread; a put that
 * races with one may overwrite it. Those that return nothing complete like puts.
 */
public final class RemoteFloats extends Remote<float[]> {
    private static final VarHandle ELEMENT = ValueLayout.JAVA_FLOAT.varHandle();
    private static final Update SUM = new Update(ElementType.FLOAT, Update.Kind.SUM);

    RemoteFloats(SymmetricArray<float[]> array, int pe, @Nullable ShmemContext context) {
        super(array, pe, context);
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

    /** Adds to an element, atomically. Additions that race are rounded in the order in which they take effect. */
    public void add(long index, float value) {
        atomics().update(SUM, offsetOf(index, Float.BYTES), Float.floatToRawIntBits(value));
    }

    /** Replaces an element, atomically. */
    public void setAtomic(long index, float value) {
        atomics().post(AtomicOp.SWAP, offsetOf(index, Float.BYTES), Float.floatToRawIntBits(value));
    }

    /** Does {@link #add}, and returns the old value. */
    public float getAndAdd(long index, float value) {
        long old = atomics().getAndUpdate(SUM, offsetOf(index, Float.BYTES), Float.floatToRawIntBits(value));
        return Float.intBitsToFloat((int) old);
    }

    /** Does {@link #setAtomic}, and returns the old value. */
    public float getAndSet(long index, float value) {
        long old = atomics().fetch(AtomicOp.SWAP, offsetOf(index, Float.BYTES), Float.floatToRawIntBits(value));
        return Float.intBitsToFloat((int) old);
    }

    /** Reads an element, atomically. */
    public float getAtomic(long index) {
        return Float.intBitsToFloat((int) atomics().read(offsetOf(index, Float.BYTES)));
    }

    /**
     * Replaces an element if it is as expected, atomically, and returns what was there. It compares bits, so 0.0 differs
     * from -0.0, and a NaN matches itself.
     */
    public float compareAndExchange(long index, float expected, float value) {
        long old = atomics()
                .compareAndExchange(
                        offsetOf(index, Float.BYTES),
                        Float.floatToRawIntBits(expected),
                        Float.floatToRawIntBits(value));
        return Float.intBitsToFloat((int) old);
    }
}
