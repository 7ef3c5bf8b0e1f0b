package org.jmca.spi.spml;

import org.jmca.component.Framework;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Region;
import org.jspecify.annotations.Nullable;

/** Point-to-point transfers, for application threads, with the semantics that {@code Shmem} documents. */
public interface Transfers {
    /** The spml framework. */
    Framework<Transfers> FRAMEWORK = new Framework<>("spml", Transfers.class, Framework.Choice.ONE, true);

    /** The source that stands for every PE. */
    int ANY_PE = -1;

    /** The timeout that stands for none. */
    long FOREVER = Long.MAX_VALUE;

    /** Resolves the way to one PE's copy of an array. Its operations enter the root {@link Ordering}. */
    Route route(int pe, Region region);

    /** Resolves a way whose operations enter the given ordering. Core keeps the result. */
    default Route route(int pe, Region region, Ordering ordering) {
        return route(pe, region);
    }

    /**
     * Whether routes enter all that is unfinished in the ordering that they were given. Core then asks that ordering
     * itself. Otherwise every {@code fence} and {@code quiet} of the application comes to this module's.
     */
    default boolean takesOrdering() {
        return false;
    }

    /** Orders puts, atomics and signals for each target. */
    void fence();

    /** Completes all operations, atomics too. */
    void quiet();

    /**
     * Sends a message to any PE, this one too.
     *
     * @throws IllegalArgumentException if the payload is past the component's limit
     */
    void send(int pe, byte[] payload);

    /**
     * Takes the oldest message from a PE, or from {@link #ANY_PE} without starving one.
     *
     * @return null if the time is up
     * @throws RuntimeException a {@link org.jmca.spi.job.Job#error} if the thread is interrupted; the flag stays set
     */
    @Nullable
    Delivery receive(int pe, long timeoutNanos);

    /** A received message. */
    interface Delivery {
        /** The PE that sent it. */
        int source();

        /** Its bytes, which now belong to the caller. */
        byte[] payload();
    }
}
