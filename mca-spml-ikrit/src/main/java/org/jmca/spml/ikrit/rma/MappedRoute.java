package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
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
            scatterInPlace(source, offset, stride, width);
        } else {
            Elements.scatter(source, 0, source.byteSize(), mapped, offset, stride, width);
        }
    }

    @Override
    public void getStrided(long offset, long stride, MemorySegment destination, int width) {
        if (overlaps(destination)) {
            gatherInPlace(destination, offset, stride, width);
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

    /**
     * Gives the result of reading all elements before writing any, without a copy. As in {@code memmove}, elements that
     * move down go in ascending order, and those that move up in descending order. Neither group touches the other's
     * places. {@code LocalBuffer.copyFrom} does the same for any layout, but is slower and needs views to be allocated.
     */
    private void scatterInPlace(MemorySegment packed, long offset, long stride, int width) {
        long count = packed.byteSize() / width;
        long movingDown = countBelow(packed, offset, stride, width);
        for (long step = 0; step < count; step++) {
            long i = step < movingDown ? step : count - 1 - (step - movingDown);
            Elements.store(mapped, offset + i * stride, Elements.load(packed, i * width, width), width);
        }
    }

    /** The reverse of {@link #scatterInPlace}. */
    private void gatherInPlace(MemorySegment packed, long offset, long stride, int width) {
        long count = packed.byteSize() / width;
        long movingUp = countBelow(packed, offset, stride, width);
        for (long step = 0; step < count; step++) {
            long i = step < movingUp ? movingUp - 1 - step : step;
            Elements.store(packed, i * width, Elements.load(mapped, offset + i * stride, width), width);
        }
    }

    /** How many elements have their strided place below their packed one. They are always the first ones. */
    private long countBelow(MemorySegment packed, long offset, long stride, int width) {
        long count = packed.byteSize() / width;
        long lead = packed.address() - (mapped.address() + offset);
        if (lead <= 0) {
            return 0;
        }
        return stride == width ? count : Math.min(count, Math.ceilDiv(lead, stride - width));
    }
}
