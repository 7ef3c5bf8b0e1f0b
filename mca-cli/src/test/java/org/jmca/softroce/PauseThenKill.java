package org.jmca.softroce;

import static org.jmca.softroce.Guest.require;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Shmem;

/** Two processes: PE 0 stops PE 1 for 30 s and goes on using it, and then kills it. */
public final class PauseThenKill {
    private static final Duration PAUSE = Duration.ofSeconds(30);
    private static final int MESSAGES = 50;

    private PauseThenKill() {}

    public static void main(String[] args) throws Exception {
        Shmem shmem = Shmem.init();
        LongArray words = shmem.allocateLongs(2);
        words.set(0, ProcessHandle.current().pid());
        shmem.barrier();
        if (shmem.myPe() == 0) {
            long victim = words.on(1).get(0);
            pause(shmem, words, victim);
            kill(shmem, victim);
            shmem.close();
        } else {
            for (int i = 0; i < MESSAGES; i++) {
                require(Arrays.equals(shmem.receive(0).payload(), new byte[] {(byte) i}), "message " + i + " is whole");
            }
            require(words.get(1) == 42, "the put has arrived");
            shmem.barrier();
            shmem.receive(0);
        }
    }

    private static void pause(Shmem shmem, LongArray words, long victim) throws Exception {
        Process pause = shell("kill -STOP " + victim + "; sleep " + PAUSE.toSeconds() + "; kill -CONT " + victim);
        while (!isStopped(victim)) {
            Thread.sleep(50);
        }
        words.on(1).put(1, 42);
        shmem.quiet();
        require(words.on(1).get(1) == 42 && isStopped(victim), "RDMA works while its target is stopped");
        // More than the peer has credits and receive buffers for.
        for (int i = 0; i < MESSAGES; i++) {
            shmem.send(1, new byte[] {(byte) i});
        }
        shmem.barrier();
        require(pause.waitFor() == 0, "the pause is over");
        System.out.println("the paused PE lives");
    }

    private static void kill(Shmem shmem, long victim) throws Exception {
        require(shell("kill -KILL " + victim).waitFor() == 0, "kill works");
        long start = System.nanoTime();
        try {
            shmem.receive(1);
        } catch (PeerFailedException e) {
            long millis = (System.nanoTime() - start) / 1_000_000;
            System.out.println("noticed PE " + e.pe() + " after " + millis + " ms: " + e.getMessage());
        }
    }

    private static boolean isStopped(long pid) throws IOException {
        return Files.readString(Path.of("/proc/" + pid + "/status")).contains("State:\tT");
    }

    private static Process shell(String command) throws IOException {
        return new ProcessBuilder("sh", "-c", command).inheritIO().start();
    }
}
