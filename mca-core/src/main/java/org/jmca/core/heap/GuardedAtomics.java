package org.jmca.core.heap;

import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Update;
import org.jmca.spi.job.LocalBuffer;

/** A route on which each atomic counts as a use of the target array. An Error that cuts one short fails the job. */
public final class GuardedAtomics implements AtomicRoute {
    private final JobState job;
    private final AtomicRoute route;
    private final int pe;
    private final int width;
    private final UseCount target;

    private GuardedAtomics(JobState job, AtomicRoute route, int pe, int width, UseCount target) {
        this.job = job;
        this.route = route;
        this.pe = pe;
        this.width = width;
        this.target = target;
    }

    /** Guards a route, unless it is mapped: the array's arena guards atomic instructions. */
    public static AtomicRoute of(JobState job, AtomicRoute route, int pe, int width, UseCount target) {
        return route.mapped() != null ? route : new GuardedAtomics(job, route, pe, width, target);
    }

    @Override
    public void post(AtomicOp op, long offset, long value) {
        try {
            target.acquire();
            try (var _ = job.profiler().put(pe, width)) {
                route.post(op, offset, value);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long fetch(AtomicOp op, long offset, long value) {
        try {
            target.acquire();
            try (var _ = job.profiler().put(pe, width)) {
                return route.fetch(op, offset, value);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long read(long offset) {
        try {
            target.acquire();
            try (var _ = job.profiler().get(pe, width)) {
                return route.read(offset);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long compareAndExchange(long offset, long expected, long value) {
        try {
            target.acquire();
            try (var _ = job.profiler().put(pe, width)) {
                return route.compareAndExchange(offset, expected, value);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void update(Update update, long offset, long operand) {
        try {
            target.acquire();
            try (var _ = job.profiler().put(pe, width)) {
                route.update(update, offset, operand);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public long getAndUpdate(Update update, long offset, long operand) {
        try {
            target.acquire();
            try (var _ = job.profiler().put(pe, width)) {
                return route.getAndUpdate(update, offset, operand);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void accumulate(Update update, long offset, LocalBuffer operands) {
        try {
            target.acquire();
            try {
                route.accumulate(update, offset, operands);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void accumulateIndexed(Update update, long[] pairs, int from, int count) {
        try {
            target.acquire();
            try {
                route.accumulateIndexed(update, pairs, from, count);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void getAndUpdateAsync(Update update, long offset, LocalBuffer operands, LocalBuffer previous) {
        try {
            target.acquire();
            try {
                route.getAndUpdateAsync(update, offset, operands, previous);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    public void compareAndExchangeAsync(long offset, LocalBuffer expected, LocalBuffer values, LocalBuffer previous) {
        try {
            target.acquire();
            try {
                route.compareAndExchangeAsync(offset, expected, values, previous);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }
}
