package org.jmca.core.heap;

import java.io.IOException;
import org.jmca.core.os.Libc;
import org.jmca.spi.job.SharedMemory;

/** Backs fresh shared memory with 2 MiB pages, which need fewer faults and TLB entries, and less work to send. */
final class HugePages {
    private static final long SIZE = 2L << 20;
    /** Since Linux 6.1. Unlike MADV_HUGEPAGE, it needs no administrator's setting for a memfd. */
    private static final int MADV_COLLAPSE = 25;

    private HugePages() {}

    /** Takes the whole huge pages of the first bytes, for as long as the kernel has any. Nothing may have pinned them. */
    static void reserve(SharedMemory fresh, long bytes) throws IOException {
        for (long offset = 0; offset + SIZE <= bytes; offset += SIZE) {
            // The kernel copies the small pages that exist, and wants at least one.
            fresh.reserve(offset, 1);
            if (Libc.MADVISE.call(fresh.memory().address() + offset, SIZE, MADV_COLLAPSE) < 0) {
                return;
            }
        }
    }
}
