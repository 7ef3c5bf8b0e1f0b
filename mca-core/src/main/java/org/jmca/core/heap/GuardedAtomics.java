package org.jmca.core.heap;

import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;

/** A route on which each atomic counts as a use of the target array. */
public final class GuardedAtomics implements AtomicRoute {
    private final AtomicRoute route;
    private final UseCount target;

    private GuardedAtomics(AtomicRoute route, UseCount target) {
        this.route = route;
        this.target = target;
    }

    /** Guards a route, unless it is mapped: the array's arena guards atomic instructions. */
    public static AtomicRoute of(AtomicRoute route, Allocation target) {
        return route.mapped() != null ? route : new GuardedAtomics(route, target.uses());
    }

    @Override
    public void post(AtomicOp op, long offset, long value) {
        target.acquire();
        try {
            route.post(op, offset, value);
        } finally {
            target.release();
        }
    }

    @Override
    public long fetch(AtomicOp op, long offset, long value) {
        target.acquire();
        try {
            return route.fetch(op, offset, value);
        } finally {
            target.release();
        }
    }

    @Override
    public long read(long offset) {
        target.acquire();
        try {
            return route.read(offset);
        } finally {
            target.release();
        }
    }

    @Override
    public long compareAndExchange(long offset, long expected, long value) {
        target.acquire();
        try {
            return route.compareAndExchange(offset, expected, value);
        } finally {
            target.release();
        }
    }
}
