package org.jmca.core.heap;

import java.lang.foreign.MemorySegment;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/**
 * A route on which each call counts as a use of the target array, and of the array that its local memory lies in. An
 * Error that cuts a call short fails the job.
 */
public final class GuardedRoute implements Route {
    private final JobState job;
    private final Route route;
    private final int pe;
    private final UseCount target;
    private final SymmetricHeap heap;

    private GuardedRoute(JobState job, Route route, int pe, UseCount target, SymmetricHeap heap) {
        this.job = job;
        this.route = route;
        this.pe = pe;
        this.target = target;
        this.heap = heap;
    }

    /** Guards a route, unless it is mapped: the arenas of both arrays guard loads and stores. */
    public static Route of(JobState job, Route route, int pe, UseCount target, SymmetricHeap heap) {
        return route.mapped() != null ? route : new GuardedRoute(job, route, pe, target, heap);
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
        try {
            target.acquire();
            try (var _ = job.profiler().put(pe, width)) {
                route.putValue(offset, value, width);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long getValue(long offset, int width) {
        try {
            target.acquire();
            try (var _ = job.profiler().get(pe, width)) {
                return route.getValue(offset, width);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void put(long offset, MemorySegment source) {
        try {
            UseCount local = acquire(source);
            try {
                route.put(offset, source);
            } finally {
                release(local);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void putAsync(long offset, MemorySegment source) {
        try {
            UseCount local = acquire(source);
            try {
                route.putAsync(offset, source);
            } finally {
                release(local);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void get(long offset, MemorySegment destination) {
        try {
            UseCount local = acquire(destination);
            try {
                route.get(offset, destination);
            } finally {
                release(local);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void getAsync(long offset, MemorySegment destination) {
        try {
            UseCount local = acquire(destination);
            try {
                route.getAsync(offset, destination);
            } finally {
                release(local);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void putStrided(long offset, long stride, MemorySegment source, int width) {
        try {
            UseCount local = acquire(source);
            try {
                route.putStrided(offset, stride, source, width);
            } finally {
                release(local);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void getStrided(long offset, long stride, MemorySegment destination, int width) {
        try {
            UseCount local = acquire(destination);
            try {
                route.getStrided(offset, stride, destination, width);
            } finally {
                release(local);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void putSignal(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        try {
            UseCount local = acquire(source);
            try {
                route.putSignal(offset, source, signals, signalOffset, op, value);
            } finally {
                release(local);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void putSignalAsync(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        try {
            UseCount local = acquire(source);
            try {
                route.putSignalAsync(offset, source, signals, signalOffset, op, value);
            } finally {
                release(local);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void gather(int width, long[] words, int from, int count, Arrivals arrivals) {
        try {
            target.acquire();
            try {
                route.gather(width, words, from, count, arrivals);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void scatter(int width, long[] pairs, int from, int count) {
        try {
            target.acquire();
            try {
                route.scatter(width, pairs, from, count);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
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
