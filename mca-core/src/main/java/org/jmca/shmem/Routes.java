package org.jmca.shmem;

import org.jmca.core.heap.GuardedAtomics;
import org.jmca.core.heap.GuardedRoute;
import org.jmca.core.runtime.Stack;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/** Resolves the ways to one PE's copy of an array, guarded against the array's {@code free} and the context's close. */
final class Routes {
    private Routes() {}

    static Route transfers(SymmetricArray<?> array, int pe, @Nullable ShmemContext context) {
        Stack stack = array.stack;
        Route route = context == null || sharesRoot(context)
                ? stack.transfers().route(pe, array.allocation)
                : stack.transfers().route(pe, array.allocation, context.ordering);
        route = GuardedRoute.of(stack.job(), route, pe, array.allocation.uses(), stack.heap());
        return context == null ? route : GuardedRoute.of(stack.job(), route, pe, context.uses, stack.heap());
    }

    static AtomicRoute atomics(SymmetricArray<?> array, int pe, @Nullable ShmemContext context) {
        Stack stack = array.stack;
        int width = array.type.width();
        AtomicRoute route = context == null || sharesRoot(context)
                ? stack.atomics().route(pe, array.allocation, width)
                : stack.atomics().route(pe, array.allocation, width, context.ordering);
        route = GuardedAtomics.of(stack.job(), route, pe, array.type.width(), array.allocation.uses());
        return context == null ? route : GuardedAtomics.of(stack.job(), route, pe, array.type.width(), context.uses);
    }

    /** With a module that takes no ordering, a context has none of its own. */
    private static boolean sharesRoot(ShmemContext context) {
        return context.ordering.equals(context.stack.ordering());
    }
}
