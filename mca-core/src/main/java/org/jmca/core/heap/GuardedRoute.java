package org.jmca.core.heap;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/** A route on which each call counts as a use of the target array, and of the array that its local memory lies in. */
public final class GuardedRoute implements Route {
    private final Route route;
    private final UseCount target;
    private final SymmetricHeap heap;

    private GuardedRoute(Route route, UseCount target, SymmetricHeap heap) {
        this.route = route;
        this.target = target;
        this.heap = heap;
    }

    /** Guards a route, unless it is mapped: the arenas of both arrays guard loads and stores. */
    public static Route of(Route route, Allocation target, SymmetricHeap heap) {
        return route.mapped() != null ? route : new GuardedRoute(route, target.uses(), heap);
    }

    @Override
    public @Nullable MemorySegment mapped() {
        return null;
    }

    @Override
    public boolean movesShorts() {
        return route.movesShorts();
    }

    @Override
    public void putValue(long offset, long value, int width) {
        target.acquire();
        try {
            route.putValue(offset, value, width);
        } finally {
            target.release();
        }
    }

    @Override
    public long getValue(long offset, int width) {
        target.acquire();
        try {
            return route.getValue(offset, width);
        } finally {
            target.release();
        }
    }

    @Override
    public void put(long offset, MemorySegment source) {
        UseCount local = acquire(source);
        try {
            route.put(offset, source);
        } finally {
            release(local);
        }
    }

    @Override
    public void putAsync(long offset, MemorySegment source) {
        UseCount local = acquire(source);
        try {
            route.putAsync(offset, source);
        } finally {
            release(local);
        }
    }

    @Override
    public void get(long offset, MemorySegment destination) {
        UseCount local = acquire(destination);
        try {
            route.get(offset, destination);
        } finally {
            release(local);
        }
    }

    @Override
    public void getAsync(long offset, MemorySegment destination) {
        UseCount local = acquire(destination);
        try {
            route.getAsync(offset, destination);
        } finally {
            release(local);
        }
    }

    @Override
    public void putStrided(long offset, long stride, MemorySegment source, int width) {
        UseCount local = acquire(source);
        try {
            route.putStrided(offset, stride, source, width);
        } finally {
            release(local);
        }
    }

    @Override
    public void getStrided(long offset, long stride, MemorySegment destination, int width) {
        UseCount local = acquire(destination);
        try {
            route.getStrided(offset, stride, destination, width);
        } finally {
            release(local);
        }
    }

    @Override
    public void putSignal(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        UseCount local = acquire(source);
        try {
            route.putSignal(offset, source, signals, signalOffset, op, value);
        } finally {
            release(local);
        }
    }

    /** Takes both uses, or neither. */
    private UseCount acquire(MemorySegment memory) {
        UseCount local = heap.usesOf(memory);
        local.acquire();
        try {
            target.acquire();
        } catch (IllegalStateException freed) {
            local.release();
            throw freed;
        }
        return local;
    }

    private void release(UseCount local) {
        target.release();
        local.release();
    }
}
