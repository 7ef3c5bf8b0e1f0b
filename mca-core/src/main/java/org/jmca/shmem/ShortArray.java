package org.jmca.shmem;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.nio.ShortBuffer;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.spi.bcol.ElementType;

/** A symmetric array of shorts. */
public final class ShortArray extends SymmetricArray<short[]> {
    private final ShortBuffer view;

    ShortArray(Stack stack, long length) {
        super(stack, CallKind.ALLOCATE, ElementType.SHORT, length, RemoteShorts::new);
        this.view = firstBytes().asShortBuffer();
    }

    /** Reads an element of this PE's copy. It is a plain load. */
    public short get(long index) {
        return memory.get(JAVA_SHORT, offsetOf(index, Short.BYTES));
    }

    /** Writes an element of this PE's copy with a plain store, which a collective, message or unlock publishes. */
    public void set(long index, short value) {
        memory.set(JAVA_SHORT, offsetOf(index, Short.BYTES), value);
    }

    /** Does {@link #get(long)}. In a loop the JIT checks this form only once. */
    public short get(int index) {
        return isInView(index) ? view.get(index) : get((long) index);
    }

    /** Does {@link #set(long, short)}. In a loop the JIT checks this form only once. */
    public void set(int index, short value) {
        if (isInView(index)) {
            view.put(index, value);
        } else {
            set((long) index, value);
        }
    }

    @Override
    public RemoteShorts on(int pe) {
        return (RemoteShorts) remote(pe);
    }

    @Override
    public RemoteShorts on(int pe, ShmemContext context) {
        return (RemoteShorts) remote(pe, context);
    }
}
