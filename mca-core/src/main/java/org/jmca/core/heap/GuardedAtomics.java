package org.jmca.core.heap;

import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;

/** A route on which each atomic counts as a use of the target array. An Error that cuts one short fails the job. */
public final class GuardedAtomics implements AtomicRoute {
    private final JobState job;
    private final AtomicRoute route;
    private final UseCount target;

    private GuardedAtomics(JobState job, AtomicRoute route, UseCount target) {
        this.job = job;
        this.route = route;
        this.target = target;
    }

    /** Guards a route, unless it is mapped: the array's arena guards atomic instructions. */
    public static AtomicRoute of(JobState job, AtomicRoute route, Allocation target) {
        return route.mapped() != null ? route : new GuardedAtomics(job, route, target.uses());
    }

    @Override
    public void post(AtomicOp op, long offset, long value) {
        try {
            target.acquire();
            try {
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
            try {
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
            try {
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
            try {
                return route.compareAndExchange(offset, expected, value);
            } finally {
                target.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }
}
