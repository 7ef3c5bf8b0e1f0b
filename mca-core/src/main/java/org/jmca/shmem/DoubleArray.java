package org.jmca.shmem;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import java.nio.DoubleBuffer;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.spi.bcol.ElementType;

/** A symmetric array of doubles. */
public final class DoubleArray extends SymmetricArray<double[]> {
    private final DoubleBuffer view;

    DoubleArray(Stack stack, long length) {
        super(stack, CallKind.ALLOCATE, ElementType.DOUBLE, length, RemoteDoubles::new);
        this.view = firstBytes().asDoubleBuffer();
    }

    /** Reads an element of this PE's copy. It is a plain load. */
    public double get(long index) {
        return memory.get(JAVA_DOUBLE, offsetOf(index, Double.BYTES));
    }

    /** Writes an element of this PE's copy with a plain store, which a collective, message or unlock publishes. */
    public void set(long index, double value) {
        memory.set(JAVA_DOUBLE, offsetOf(index, Double.BYTES), value);
    }

    /** Does {@link #get(long)}. In a loop the JIT checks this form only once. */
    public double get(int index) {
        return isInView(index) ? view.get(index) : get((long) index);
    }

    /** Does {@link #set(long, double)}. In a loop the JIT checks this form only once. */
    public void set(int index, double value) {
        if (isInView(index)) {
            view.put(index, value);
        } else {
            set((long) index, value);
        }
    }

    @Override
    public RemoteDoubles on(int pe) {
        return (RemoteDoubles) remote(pe);
    }

    @Override
    public RemoteDoubles on(int pe, ShmemContext context) {
        return (RemoteDoubles) remote(pe, context);
    }
}
