package org.jmca.shmem;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.nio.ByteBuffer;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.spi.bcol.ElementType;

/** A symmetric array of bytes. */
public final class ByteArray extends SymmetricArray<byte[]> {
    private final ByteBuffer view;

    ByteArray(Stack stack, long length) {
        super(stack, CallKind.ALLOCATE, ElementType.BYTE, length, RemoteBytes::new);
        this.view = firstBytes();
    }

    /** Reads an element of this PE's copy. It is a plain load. */
    public byte get(long index) {
        return memory.get(JAVA_BYTE, offsetOf(index, Byte.BYTES));
    }

    /** Writes an element of this PE's copy with a plain store, which a collective, message or unlock publishes. */
    public void set(long index, byte value) {
        memory.set(JAVA_BYTE, offsetOf(index, Byte.BYTES), value);
    }

    /** Does {@link #get(long)}. In a loop the JIT checks this form only once. */
    public byte get(int index) {
        return isInView(index) ? view.get(index) : get((long) index);
    }

    /** Does {@link #set(long, byte)}. In a loop the JIT checks this form only once. */
    public void set(int index, byte value) {
        if (isInView(index)) {
            view.put(index, value);
        } else {
            set((long) index, value);
        }
    }

    @Override
    public RemoteBytes on(int pe) {
        return (RemoteBytes) remote(pe);
    }

    @Override
    public RemoteBytes on(int pe, ShmemContext context) {
        return (RemoteBytes) remote(pe, context);
    }
}
