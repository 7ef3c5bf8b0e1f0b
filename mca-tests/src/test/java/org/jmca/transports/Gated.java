package org.jmca.transports;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;

/**
 * A job that a test can disturb. All PEs write to each other at once, print "ready PE PID" and rest until the file
 * {@code arguments[0]} exists. Then PE 0 sends the last PE far more than buffers hold, and all check their memory.
 */
public final class Gated {
    private static final int BLOCK = 1 << 17;
    private static final int BLOCKS = 100;

    private Gated() {}

    public static void main(String[] arguments) {
        Shmem.run(shmem -> {
            int me = shmem.myPe();
            int last = shmem.nPes() - 1;
            LongArray visits = shmem.allocateLongs(shmem.nPes());
            LongArray block = shmem.allocateLongs(BLOCK);
            for (int pe = 0; pe <= last; pe++) {
                visits.on(pe).put(me, me + 1);
            }
            shmem.barrier();
            System.out.println("ready " + me + " " + ProcessHandle.current().pid());

            long[] data = new long[BLOCK];
            while (me == 0 && !Files.exists(Path.of(arguments[0]))) {
                Thread.sleep(50);
            }
            for (int round = 1; round <= BLOCKS; round++) {
                Arrays.fill(data, round);
                if (me == 0) {
                    block.on(last).put(0, Span.of(data));
                    shmem.fence();
                }
            }
            shmem.barrier();

            long[] visitors = new long[shmem.nPes()];
            Arrays.setAll(visitors, pe -> pe + 1);
            boolean intact = Arrays.equals(visits.toArray(), visitors)
                    && Arrays.equals(block.toArray(), me == last ? data : new long[BLOCK]);
            System.out.println((intact ? "intact " : "damaged ") + me);
        });
    }

    static boolean areReady(String output, int nPes) {
        return output.lines().filter(line -> line.startsWith("ready ")).count() == nPes;
    }

    static ProcessHandle process(String output, int pe) {
        String start = "ready " + pe + " ";
        return output.lines()
                .filter(line -> line.startsWith(start))
                .findFirst()
                .flatMap(line -> ProcessHandle.of(Long.parseLong(line.substring(start.length()))))
                .orElseThrow();
    }
}
