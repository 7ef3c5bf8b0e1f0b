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

    void sent(int pe, long bytes) {
        operations.incrementAndGet(pe);
        sentBytes.addAndGet(pe, bytes);
    }

    void fetched(int pe, long bytes) {
        operations.incrementAndGet(pe);
        fetchedBytes.addAndGet(pe, bytes);
    }
}
