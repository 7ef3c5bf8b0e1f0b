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
public record GuardedRoute(JobState job, Route route, int pe, UseCount target, SymmetricHeap heap) implements Route {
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
        try (var _ = target.acquire();
                var _ = job.profiler().put(pe, width)) {
            route.putValue(offset, value, width);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long getValue(long offset, int width) {
        try (var _ = target.acquire();
                var _ = job.profiler().get(pe, width)) {
            return route.getValue(offset, width);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void put(long offset, MemorySegment source) {
        try (var _ = heap.usesOf(source).acquire();
                var _ = target.acquire()) {
            route.put(offset, source);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void putAsync(long offset, MemorySegment source) {
        try (var _ = heap.usesOf(source).acquire();
                var _ = target.acquire()) {
            route.putAsync(offset, source);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void get(long offset, MemorySegment destination) {
        try (var _ = heap.usesOf(destination).acquire();
                var _ = target.acquire()) {
            route.get(offset, destination);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void getAsync(long offset, MemorySegment destination) {
        try (var _ = heap.usesOf(destination).acquire();
                var _ = target.acquire()) {
            route.getAsync(offset, destination);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void putStrided(long offset, long stride, MemorySegment source, int width) {
        try (var _ = heap.usesOf(source).acquire();
                var _ = target.acquire()) {
            route.putStrided(offset, stride, source, width);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void getStrided(long offset, long stride, MemorySegment destination, int width) {
        try (var _ = heap.usesOf(destination).acquire();
                var _ = target.acquire()) {
            route.getStrided(offset, stride, destination, width);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void putSignal(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        try (var _ = heap.usesOf(source).acquire();
                var _ = target.acquire()) {
            route.putSignal(offset, source, signals, signalOffset, op, value);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void putSignalAsync(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        try (var _ = heap.usesOf(source).acquire();
                var _ = target.acquire()) {
            route.putSignalAsync(offset, source, signals, signalOffset, op, value);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void gather(int width, long[] words, int from, int count, Arrivals arrivals) {
        target.during(job, () -> route.gather(width, words, from, count, arrivals));
    }

    @Override
    public void scatter(int width, long[] pairs, int from, int count) {
        target.during(job, () -> route.scatter(width, pairs, from, count));
    }
}
