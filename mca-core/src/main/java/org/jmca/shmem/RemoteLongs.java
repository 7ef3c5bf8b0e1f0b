package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jmca.spi.amo.AtomicOp;
import org.jspecify.annotations.Nullable;

/**
 * One PE's copy of a {@link LongArray}. Its atomics are atomic against each other, from every PE and thread; a put that
 * races with one may overwrite it. Those that return nothing complete like puts.
 */
public final class RemoteLongs extends Remote<long[]> {
    private static final VarHandle ELEMENT = ValueLayout.JAVA_LONG.varHandle();

    RemoteLongs(SymmetricArray<long[]> array, int pe, @Nullable ShmemContext context) {
        super(array, pe, context);
    }

    /** Reads one element. */
    public long get(long index) {
        long offset = offsetOf(index, Long.BYTES);
        MemorySegment memory = mapped;
        return memory != null ? (long) ELEMENT.getAcquire(memory, offset) : route.getValue(offset, Long.BYTES);
    }

    /** Writes one element. */
    public void put(long index, long value) {
        long offset = offsetOf(index, Long.BYTES);
        MemorySegment memory = mapped;
        if (memory != null) {
            ELEMENT.setRelease(memory, offset, value);
        } else {
            route.putValue(offset, value, Long.BYTES);
        }
    }

    /** Adds to an element, atomically. */
    public void add(long index, long value) {
        post(AtomicOp.ADD, index, value);
    }

    /** Clears the bits of an element that the value lacks, atomically. */
    public void and(long index, long value) {
        post(AtomicOp.AND, index, value);
    }

    /** Sets the value's bits in an element, atomically. */
    public void or(long index, long value) {
        post(AtomicOp.OR, index, value);
    }

    /** Flips the value's bits in an element, atomically. */
    public void xor(long index, long value) {
        post(AtomicOp.XOR, index, value);
    }

    /** Replaces an element, atomically. */
    public void setAtomic(long index, long value) {
        post(AtomicOp.SWAP, index, value);
    }

    /** Does {@link #add}, and returns the old value. */
    public long getAndAdd(long index, long value) {
        return fetch(AtomicOp.ADD, index, value);
    }

    /** Does {@link #and}, and returns the old value. */
    public long getAndAnd(long index, long value) {
        return fetch(AtomicOp.AND, index, value);
    }

    /** Does {@link #or}, and returns the old value. */
    public long getAndOr(long index, long value) {
        return fetch(AtomicOp.OR, index, value);
    }

    /** Does {@link #xor}, and returns the old value. */
    public long getAndXor(long index, long value) {
        return fetch(AtomicOp.XOR, index, value);
    }

    /** Does {@link #setAtomic}, and returns the old value. */
    public long getAndSet(long index, long value) {
        return fetch(AtomicOp.SWAP, index, value);
    }

    /** Reads an element, atomically. */
    public long getAtomic(long index) {
        return atomics().read(offsetOf(index, Long.BYTES));
    }

    /** Replaces an element if it is as expected, atomically, and returns what was there. */
    public long compareAndExchange(long index, long expected, long value) {
        return atomics().compareAndExchange(offsetOf(index, Long.BYTES), expected, value);
    }

    private void post(AtomicOp op, long index, long value) {
        long offset = offsetOf(index, Long.BYTES);
        MemorySegment memory = atomicMemory;
        if (memory != null) {
            op.fetchLong(memory, offset, value);
        } else {
            atomics().post(op, offset, value);
        }
    }

    private long fetch(AtomicOp op, long index, long value) {
        long offset = offsetOf(index, Long.BYTES);
        MemorySegment memory = atomicMemory;
        return memory != null ? op.fetchLong(memory, offset, value) : atomics().fetch(op, offset, value);
    }
}
