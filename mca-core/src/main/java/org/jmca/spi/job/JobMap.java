package org.jmca.spi.job;

import java.util.concurrent.CompletableFuture;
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
     * which may be slow: progress context uses {@link #detailAsync}.
     */
    @Nullable
    String detail(int pe, String key);

    /**
     * Does {@link #detail} without waiting. If the launcher has to be asked, the future completes on a thread of core's,
     * outside progress context.
     */
    default CompletableFuture<@Nullable String> detailAsync(int pe, String key) {
        return CompletableFuture.<@Nullable String>completedFuture(detail(pe, key));
    }
}
