package org.jmca.spi.amo;

import org.jmca.component.Framework;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Region;

/** Atomic operations on symmetric memory. All those of one width on one word are atomic against each other. */
public interface Atomics {
    /** The amo framework. */
    Framework<Atomics> FRAMEWORK = new Framework<>("amo", Atomics.class, Framework.Choice.ONE, true);

    /**
     * Resolves the way to one PE's copy of an array. Its operations enter the root {@link Ordering}.
     *
     * @param width the size of the array's elements: 4 or 8 bytes
     */
    AtomicRoute route(int pe, Region region, int width);

    /** Resolves a way whose operations enter the given ordering. Core keeps the result. */
    default AtomicRoute route(int pe, Region region, int width, Ordering ordering) {
        return route(pe, region, width);
    }

    /** Whether routes use the ordering that they were given. If not, core gives all routes the root ordering. */
    default boolean takesOrdering() {
        return false;
    }
}
