package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jmca.spi.amo.AtomicOp;
import org.jspecify.annotations.Nullable;

/**
 * One PE's copy of an {@link IntArray}. Its atomics are atomic against each other, from every PE and thread; a put that
 * races with one may overwrite it. Those that return nothing complete like puts.
 */
public final class RemoteInts extends Remote<int[]> {
    private static final VarHandle ELEMENT = ValueLayout.JAVA_INT.varHandle();

    RemoteInts(SymmetricArray<int[]> array, int pe, @Nullable ShmemContext context) {
        super(array, pe, context);
    }

    /** Reads one element. */
    public int get(long index) {
        long offset = offsetOf(index, Integer.BYTES);
        MemorySegment memory = mapped;
        return memory != null ? (int) ELEMENT.getAcquire(memory, offset) : (int) route.getValue(offset, Integer.BYTES);
    }

    /** Writes one element. */
    public void put(long index, int value) {
        long offset = offsetOf(index, Integer.BYTES);
        MemorySegment memory = mapped;
        if (memory != null) {
            ELEMENT.setRelease(memory, offset, value);
        } else {
            route.putValue(offset, value, Integer.BYTES);
        }
    }

    /** Adds to an element, atomically. */
    public void add(long index, int value) {
        post(AtomicOp.ADD, index, value);
    }

    /** Clears the bits of an element that the value lacks, atomically. */
    public void and(long index, int value) {
        post(AtomicOp.AND, index, value);
    }

    /** Sets the value's bits in an element, atomically. */
    public void or(long index, int value) {
        post(AtomicOp.OR, index, value);
    }

    /** Flips the value's bits in an element, atomically. */
    public void xor(long index, int value) {
        post(AtomicOp.XOR, index, value);
    }

    /** Replaces an element, atomically. */
    public void setAtomic(long index, int value) {
        post(AtomicOp.SWAP, index, value);
    }

    /** Does {@link #add}, and returns the old value. */
    public int getAndAdd(long index, int value) {
        return fetch(AtomicOp.ADD, index, value);
    }

    /** Does {@link #and}, and returns the old value. */
    public int getAndAnd(long index, int value) {
        return fetch(AtomicOp.AND, index, value);
    }

    /** Does {@link #or}, and returns the old value. */
    public int getAndOr(long index, int value) {
        return fetch(AtomicOp.OR, index, value);
    }

    /** Does {@link #xor}, and returns the old value. */
    public int getAndXor(long index, int value) {
        return fetch(AtomicOp.XOR, index, value);
    }

    /** Does {@link #setAtomic}, and returns the old value. */
    public int getAndSet(long index, int value) {
        return fetch(AtomicOp.SWAP, index, value);
    }

    /** Reads an element, atomically. */
    public int getAtomic(long index) {
        return (int) atomics().read(offsetOf(index, Integer.BYTES));
    }

    /** Replaces an element if it is as expected, atomically, and returns what was there. */
    public int compareAndExchange(long index, int expected, int value) {
        return (int) atomics().compareAndExchange(offsetOf(index, Integer.BYTES), expected, value);
    }

    private void post(AtomicOp op, long index, int value) {
        long offset = offsetOf(index, Integer.BYTES);
        MemorySegment memory = atomicMemory;
        if (memory != null) {
            op.fetchInt(memory, offset, value);
        } else {
            atomics().post(op, offset, value);
        }
    }

    private int fetch(AtomicOp op, long index, int value) {
        long offset = offsetOf(index, Integer.BYTES);
        MemorySegment memory = atomicMemory;
        return memory != null
                ? op.fetchInt(memory, offset, value)
                : (int) atomics().fetch(op, offset, value);
    }
}
