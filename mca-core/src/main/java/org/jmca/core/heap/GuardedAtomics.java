package org.jmca.core.heap;

import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Update;
import org.jmca.spi.job.LocalBuffer;

/** A route on which each atomic counts as a use of the target array. An Error that cuts one short fails the job. */
public record GuardedAtomics(JobState job, AtomicRoute route, int pe, int width, UseCount target)
        implements AtomicRoute {
    /** Guards a route, unless it is mapped: the array's arena guards atomic instructions. */
    public static AtomicRoute of(JobState job, AtomicRoute route, int pe, int width, UseCount target) {
        return route.mapped() != null ? route : new GuardedAtomics(job, route, pe, width, target);
    }

    @Override
    public void post(AtomicOp op, long offset, long value) {
        try (var _ = target.acquire();
                var _ = job.profiler().put(pe, width)) {
            route.post(op, offset, value);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long fetch(AtomicOp op, long offset, long value) {
        try (var _ = target.acquire();
                var _ = job.profiler().put(pe, width)) {
            return route.fetch(op, offset, value);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long read(long offset) {
        try (var _ = target.acquire();
                var _ = job.profiler().get(pe, width)) {
            return route.read(offset);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long compareAndExchange(long offset, long expected, long value) {
        try (var _ = target.acquire();
                var _ = job.profiler().put(pe, width)) {
            return route.compareAndExchange(offset, expected, value);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void update(Update update, long offset, long operand) {
        try (var _ = target.acquire();
                var _ = job.profiler().put(pe, width)) {
            route.update(update, offset, operand);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long getAndUpdate(Update update, long offset, long operand) {
        try (var _ = target.acquire();
                var _ = job.profiler().put(pe, width)) {
            return route.getAndUpdate(update, offset, operand);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void accumulate(Update update, long offset, LocalBuffer operands) {
        target.during(job, () -> route.accumulate(update, offset, operands));
    }

    @Override
    public void accumulateIndexed(Update update, long[] pairs, int from, int count) {
        target.during(job, () -> route.accumulateIndexed(update, pairs, from, count));
    }

    @Override
    public void getAndUpdateAsync(Update update, long offset, LocalBuffer operands, LocalBuffer previous) {
        target.during(job, () -> route.getAndUpdateAsync(update, offset, operands, previous));
    }

    @Override
    public void compareAndExchangeAsync(long offset, LocalBuffer expected, LocalBuffer values, LocalBuffer previous) {
        target.during(job, () -> route.compareAndExchangeAsync(offset, expected, values, previous));
    }
}
