package org.jmca.shmem;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import java.nio.FloatBuffer;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.spi.bcol.ElementType;

/** A symmetric array of floats. */
public final class FloatArray extends SymmetricArray<float[]> {
    private final FloatBuffer view;

    FloatArray(Stack stack, long length) {
        super(stack, CallKind.ALLOCATE, ElementType.FLOAT, length, RemoteFloats::new);
        this.view = firstBytes().asFloatBuffer();
    }

    /** Reads an element of this PE's copy. It is a plain load. */
    public float get(long index) {
        return memory.get(JAVA_FLOAT, offsetOf(index, Float.BYTES));
    }

    /** Writes an element of this PE's copy with a plain store, which a collective, message or unlock publishes. */
    public void set(long index, float value) {
        memory.set(JAVA_FLOAT, offsetOf(index, Float.BYTES), value);
    }

    /** Does {@link #get(long)}. In a loop the JIT checks this form only once. */
    public float get(int index) {
        return isInView(index) ? view.get(index) : get((long) index);
    }

    /** Does {@link #set(long, float)}. In a loop the JIT checks this form only once. */
    public void set(int index, float value) {
        if (isInView(index)) {
            view.put(index, value);
        } else {
            set((long) index, value);
        }
    }

    @Override
    public RemoteFloats on(int pe) {
        return (RemoteFloats) remote(pe);
    }

    @Override
    public RemoteFloats on(int pe, ShmemContext context) {
        return (RemoteFloats) remote(pe, context);
    }
}
