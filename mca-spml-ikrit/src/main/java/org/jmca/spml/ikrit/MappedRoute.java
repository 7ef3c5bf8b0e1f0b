package org.jmca.spml.ikrit;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.spml.Route;

/** Loads and stores on memory that this PE has mapped. The fences keep the JIT from hoisting a copy out of a loop. */
record MappedRoute(MemorySegment mapped) implements Route {
    @Override
    public void putValue(long offset, long value, int width) {
        VarHandle.releaseFence();
        Elements.store(mapped, offset, value, width);
    }

    @Override
    public long getValue(long offset, int width) {
        long value = Elements.load(mapped, offset, width);
        VarHandle.acquireFence();
        return value;
    }

    @Override
    public void put(long offset, MemorySegment source) {
        VarHandle.releaseFence();
        MemorySegment.copy(source, 0, mapped, offset, source.byteSize());
    }

    @Override
    public void putAsync(long offset, MemorySegment source) {
        put(offset, source);
    }

    @Override
    public void get(long offset, MemorySegment destination) {
        MemorySegment.copy(mapped, offset, destination, 0, destination.byteSize());
        VarHandle.acquireFence();
    }

    @Override
    public void getAsync(long offset, MemorySegment destination) {
        get(offset, destination);
    }

    @Override
    public void putStrided(long offset, long stride, MemorySegment source, int width) {
        VarHandle.releaseFence();
        MemorySegment packed = overlaps(source) ? copyOf(source) : source;
        Elements.scatter(packed, 0, packed.byteSize(), mapped, offset, stride, width);
    }

    @Override
    public void getStrided(long offset, long stride, MemorySegment destination, int width) {
        MemorySegment packed = overlaps(destination) ? copyOf(destination) : destination;
        Elements.gather(mapped, offset, stride, packed, width);
        if (!packed.equals(destination)) {
            destination.copyFrom(packed);
        }
        VarHandle.acquireFence();
    }

    @Override
    public void putSignal(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        put(offset, source);
        VarHandle.releaseFence();
        signals.post(op, signalOffset, value);
    }

    /** Whether a PE is moving elements within its own copy, where one could overwrite another that is still unread. */
    private boolean overlaps(MemorySegment local) {
        return local.isNative()
                && local.address() < mapped.address() + mapped.byteSize()
                && mapped.address() < local.address() + local.byteSize();
    }

    private static MemorySegment copyOf(MemorySegment local) {
        return Arena.ofAuto().allocate(local.byteSize(), Long.BYTES).copyFrom(local);
    }
}
