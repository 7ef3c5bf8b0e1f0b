package org.jmca.transports;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;

/** Prints the fewest bytes that PE 0 allocated in a batch of gets. */
public final class CountsGarbage {
    private static final long COMPILING_NANOS = 15_000_000_000L;

    private CountsGarbage() {}

    public static void main(String[] args) {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Shmem.run(shmem -> {
            LongArray cells = shmem.allocateLongs(1);
            if (shmem.myPe() == 0) {
                long least = Long.MAX_VALUE;
                long deadline = System.nanoTime() + COMPILING_NANOS;
                while (least > 0 && System.nanoTime() < deadline) {
                    long before = threads.getCurrentThreadAllocatedBytes();
                    for (int step = 0; step < 500; step++) {
                        cells.on(1).get(0);
                    }
                    least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
                }
                IO.println("garbage: " + least + " bytes");
            }
            shmem.barrier();
        });
    }
}
