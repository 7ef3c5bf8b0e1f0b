package org.jmca.cli.launch;

import java.nio.file.Files;
import java.nio.file.Path;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Team;

/** Programs to be looked into while they run, chosen by the first argument. */
public final class DebugProgram {
    private DebugProgram() {}

    public static void main(String[] arguments) {
        if (arguments[0].equals("stuck")) {
            if (System.getProperty("word", "").equals("pe1")) {
                Thread.setDefaultUncaughtExceptionHandler((_, thrown) -> IO.println("own handler got " + thrown));
            }
            Shmem.run(shmem -> stuckUntil(shmem, Path.of(arguments[1])));
        } else {
            Shmem.run(shmem -> IO.println("sum " + sum(shmem, 100L + shmem.myPe())));
        }
    }

    private static long sum(Shmem shmem, long share) {
        return shmem.world().allReduce(share, Op.SUM);
    }

    /** PE 0 waits for PE 1 on a team of their own, and PE 2 for both on the world. */
    private static void stuckUntil(Shmem shmem, Path file) throws InterruptedException {
        try (Team team = shmem.world().split(shmem.myPe() / 2, 0)) {
            if (shmem.myPe() > 0) {
                Thread worker = new Thread(DebugProgram::fail, "worker");
                worker.start();
                worker.join();
            }
            IO.println("ready");
            while (shmem.myPe() == 1 && !Files.exists(file)) {
                Thread.sleep(10);
            }
            team.allReduce(1L, Op.SUM);
        }
        shmem.barrier();
        IO.println("done");
    }

    private static void fail() {
        throw new IllegalStateException("no input");
    }
}
