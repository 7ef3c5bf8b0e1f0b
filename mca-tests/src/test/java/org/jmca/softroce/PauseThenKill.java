package org.jmca.softroce;

import static org.jmca.softroce.Guest.require;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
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
        LongArray words = shmem.allocateLongs(3);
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
        Process pause = Shell.start("kill -STOP " + victim + "; sleep " + PAUSE.toSeconds() + "; kill -CONT " + victim);
        while (!isStopped(victim)) {
            Thread.sleep(50);
        }
        words.on(1).put(1, 42);
        shmem.quiet();
        require(words.on(1).get(1) == 42 && isStopped(victim), "RDMA works while its target is stopped");
        FutureTask<Long> flood = floodUntilHeldBack(words);
        require(isStopped(victim), "the pause has lasted");
        for (int i = 0; i < MESSAGES; i++) {
            shmem.send(1, new byte[] {(byte) i});
        }
        long added = flood.get();
        shmem.barrier();
        require(words.on(1).get(2) == added, "the whole flood has arrived");
        require(pause.waitFor() == 0, "the pause is over");
        System.out.println("the paused PE lives");
    }

    /** Posts additions until the queues are full and take no more. The last one returns when the pause is over. */
    private static FutureTask<Long> floodUntilHeldBack(LongArray words) throws InterruptedException {
        AtomicLong added = new AtomicLong();
        AtomicBoolean enough = new AtomicBoolean();
        FutureTask<Long> flood = new FutureTask<>(() -> {
            for (; !enough.get(); added.incrementAndGet()) {
                words.on(1).add(2, 1);
            }
            return added.get();
        });
        Thread.ofPlatform().start(flood);
        for (long seen = 0; seen == 0 || seen != added.get(); ) {
            seen = added.get();
            Thread.sleep(Duration.ofSeconds(3));
        }
        enough.set(true);
        System.out.println("the flood is held back after " + added + " additions");
        return flood;
    }

    private static void kill(Shmem shmem, long victim) {
        Shell.run("kill -KILL " + victim);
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
}
