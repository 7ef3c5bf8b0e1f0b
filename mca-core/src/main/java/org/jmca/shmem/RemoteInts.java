package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;

/**
 * One PE's copy of an {@link IntArray}. Its atomics are atomic against each other, from every PE and thread; a put that
 * races with one may overwrite it. Those that return nothing complete like puts.
 */
public final class RemoteInts extends Remote<int[]> {
    private static final VarHandle ELEMENT = ValueLayout.JAVA_INT.varHandle();

    private final AtomicRoute atomics;

    RemoteInts(IntArray array, int pe) {
        super(array, pe);
        this.atomics = array.stack.atomics().route(pe, array.allocation, Integer.BYTES);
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
        atomics.post(AtomicOp.ADD, offsetOf(index, Integer.BYTES), value);
    }

    /** Clears the bits of an element that the value lacks, atomically. */
    public void and(long index, int value) {
        atomics.post(AtomicOp.AND, offsetOf(index, Integer.BYTES), value);
    }

    /** Sets the value's bits in an element, atomically. */
    public void or(long index, int value) {
        atomics.post(AtomicOp.OR, offsetOf(index, Integer.BYTES), value);
    }

    /** Flips the value's bits in an element, atomically. */
    public void xor(long index, int value) {
        atomics.post(AtomicOp.XOR, offsetOf(index, Integer.BYTES), value);
    }

    /** Replaces an element, atomically. */
    public void setAtomic(long index, int value) {
        atomics.post(AtomicOp.SWAP, offsetOf(index, Integer.BYTES), value);
    }

    /** Does {@link #add}, and returns the old value. */
    public int getAndAdd(long index, int value) {
        return (int) atomics.fetch(AtomicOp.ADD, offsetOf(index, Integer.BYTES), value);
    }

    /** Does {@link #and}, and returns the old value. */
    public int getAndAnd(long index, int value) {
        return (int) atomics.fetch(AtomicOp.AND, offsetOf(index, Integer.BYTES), value);
    }

    /** Does {@link #or}, and returns the old value. */
    public int getAndOr(long index, int value) {
        return (int) atomics.fetch(AtomicOp.OR, offsetOf(index, Integer.BYTES), value);
    }

    /** Does {@link #xor}, and returns the old value. */
    public int getAndXor(long index, int value) {
        return (int) atomics.fetch(AtomicOp.XOR, offsetOf(index, Integer.BYTES), value);
    }

    /** Does {@link #setAtomic}, and returns the old value. */
    public int getAndSet(long index, int value) {
        return (int) atomics.fetch(AtomicOp.SWAP, offsetOf(index, Integer.BYTES), value);
    }

    /** Reads an element, atomically. */
    public int getAtomic(long index) {
        return (int) atomics.read(offsetOf(index, Integer.BYTES));
    }

    /** Replaces an element if it is as expected, atomically, and returns what was there. */
    public int compareAndExchange(long index, int expected, int value) {
        return (int) atomics.compareAndExchange(offsetOf(index, Integer.BYTES), expected, value);
    }
}
