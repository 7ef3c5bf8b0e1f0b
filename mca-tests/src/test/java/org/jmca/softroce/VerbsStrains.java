package org.jmca.softroce;

import static org.jmca.softroce.Guest.require;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jmca.limits.Strains;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.jmca.spi.job.JobMap;
import org.jmca.testkit.semantics.Semantics;

/** Two processes go through all that a job must outlive, in one job because a JVM starts slowly in the guest. */
public final class VerbsStrains {
    static final int FLOOD_ROUNDS = 10;

    private static final int CHURN_ROUNDS = 200;
    private static final int LARGE = 1 << 20;

    private VerbsStrains() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            LongArray cells = shmem.allocateLongs(3L * Strains.LENGTH);
            admitStranger(shmem, cells);
            Strains.refuse(shmem, 1L << 46);
            Strains.refuse(shmem, 1L << 50);
            new Semantics(1, 1, "mismatches", "threads").run(shmem);
            System.out.println("mismatches are reported, and threads lose no update");
            long before = pinnedKiB();
            churn(shmem, before);
            Strains.flood(shmem, cells, FLOOD_ROUNDS);
            System.out.println("registered memory grew by " + (pinnedKiB() - before));
            Strains.closeUnderOtherThreads(shmem, cells);
        });
    }

    /** The stranger is in btl/verbs' tests, since it needs that package's classes. */
    private static void admitStranger(Shmem shmem, LongArray cells) {
        if (shmem.myPe() == 0) {
            String addresses = shmem.module(JobMap.class).orElseThrow().detail(1, "btl.verbs.addresses");
            Shell.run("\"$JAVA\" org.jmca.btl.verbs.ForeignSender '" + addresses + "' 0 1");
        }
        shmem.barrier();
        for (long i = 0; i < cells.length(); i++) {
            require(cells.get(i) == 0, "the stranger has changed no memory");
        }
    }

    /** Each round's put needs the key of a segment that may be new, under a number that is not. */
    private static void churn(Shmem shmem, long pinnedBefore) throws IOException {
        for (int round = 1; round <= CHURN_ROUNDS; round++) {
            boolean large = round % 20 == 0;
            LongArray array = shmem.allocateLongs(large ? LARGE : round);
            array.on(1 - shmem.myPe()).put(0, round);
            shmem.barrier();
            require(array.get(0) == round, "the put of round " + round + " has arrived");
            require(!large || pinnedKiB() >= pinnedBefore + LARGE * Long.BYTES / 1024, "the kernel counts the array");
            array.free();
        }
    }

    private static long pinnedKiB() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmPin:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }
}
