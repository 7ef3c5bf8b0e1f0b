package org.jmca.core.profile;

import java.util.concurrent.atomic.AtomicLongArray;

/** What this PE has sent to each PE, and read from it. */
final class Traffic {
    final AtomicLongArray operations;
    final AtomicLongArray sentBytes;
    final AtomicLongArray fetchedBytes;

    Traffic(int nPes) {
        operations = new AtomicLongArray(nPes);
        sentBytes = new AtomicLongArray(nPes);
        fetchedBytes = new AtomicLongArray(nPes);
    }

    void add(int pe, long bytes, boolean fetched) {
        operations.incrementAndGet(pe);
        (fetched ? fetchedBytes : sentBytes).addAndGet(pe, bytes);
    }
}
