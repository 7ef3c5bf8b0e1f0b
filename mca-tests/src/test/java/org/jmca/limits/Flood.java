package org.jmca.limits;

import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;

/** All other PEs flood PE 0, which sleeps at first, with bulk calls that are each as large as a Java heap. */
public final class Flood {
    static final int MEGABYTES = 32;

    private static final int COUNT = (MEGABYTES << 20) / Long.BYTES;

    private Flood() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            LongArray cells = shmem.allocateLongs(COUNT);
            Span<long[]> indices = Span.ofLongs(Arena.global().allocate(ValueLayout.JAVA_LONG, COUNT));
            Span<long[]> ones = Span.ofLongs(Arena.global().allocate(ValueLayout.JAVA_LONG, COUNT));
            for (int i = 0; i < COUNT; i++) {
                indices.segment().setAtIndex(ValueLayout.JAVA_LONG, i, i);
                ones.segment().setAtIndex(ValueLayout.JAVA_LONG, i, 1);
            }
            if (shmem.myPe() > 0) {
                cells.global().scatter(indices, ones);
            }
            shmem.barrier();
            if (shmem.myPe() > 0) {
                cells.global().accumulate(indices, ones, Op.SUM);
                cells.on(0).accumulate(0, ones, Op.SUM);
                cells.on(0).getAndAccumulateAsync(0, ones, Op.SUM, cells);
                cells.global().gather(indices, indices);
            } else {
                Thread.sleep(300);
            }
            shmem.barrier();
            if (shmem.myPe() == 0) {
                long sum = 0;
                for (int i = 0; i < COUNT; i++) {
                    sum += cells.get(i);
                }
                System.out.println("each element is " + (double) sum / COUNT);
            }
        });
    }
}
