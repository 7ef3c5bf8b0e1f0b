package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.spml.Route;

/** Loads and stores on memory that this PE has mapped. The fences keep the JIT from hoisting a copy out of a loop. */
public record MappedRoute(MemorySegment mapped) implements Route {
    @Override
    public boolean movesShorts() {
        return true;
    }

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
        if (overlaps(source)) {
            spread(offset, stride, source, width).copyFrom(LocalBuffer.of(source, width));
        } else {
            Elements.scatter(source, 0, source.byteSize(), mapped, offset, stride, width);
        }
    }

    @Override
    public void getStrided(long offset, long stride, MemorySegment destination, int width) {
        if (overlaps(destination)) {
            LocalBuffer.of(destination, width).copyFrom(spread(offset, stride, destination, width));
        } else {
            Elements.gather(mapped, offset, stride, destination, width);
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

    /** The remote elements of a transfer. A copy between two buffers reads each element before it is overwritten. */
    private LocalBuffer spread(long offset, long stride, MemorySegment packed, int width) {
        return LocalBuffer.of(mapped.asSlice(offset), width).strided(0, stride / width, packed.byteSize() / width, 1);
    }
}
