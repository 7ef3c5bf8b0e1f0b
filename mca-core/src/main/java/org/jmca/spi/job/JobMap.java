package org.jmca.spi.job;

import org.jspecify.annotations.Nullable;

/** What all PEs know about each other: the same on every PE, and never changing. */
public interface JobMap {
    /** The number of PEs in the job. */
    int nPes();

    /** The number of a PE's host. Hosts count from 0, in the order of their lowest PEs. */
    int hostOf(int pe);

    /** The name of a PE's host. */
    String hostName(int pe);

    /** A PE's {@linkplain Card#setTrait trait}, or null if it set none. */
    @Nullable
    String trait(int pe, String key);

    /**
     * A PE's {@linkplain Card#setDetail detail}, or null if it set none. The first call for a PE asks the launcher,
     * which is brief enough for progress context.
     */
    @Nullable
    String detail(int pe, String key);
}
