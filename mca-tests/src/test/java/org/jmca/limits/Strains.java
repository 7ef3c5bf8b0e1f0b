package org.jmca.limits;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;

/** Two PEs that go to the library's limits, or close at a bad time, and print what came of it. */
public final class Strains {
    public static final int LENGTH = 1 << 16;

    private Strains() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            if (args[0].equals("limits")) {
                refuse(shmem, 1L << 46);
                refuse(shmem, 1L << 50);
                refuseMessage(shmem);
                churn(shmem);
                LongArray cells = shmem.allocateLongs(3L * LENGTH);
                flood(shmem, cells, 200);
                closeUnderOtherThreads(shmem, cells);
            } else if (shmem.myPe() == 0) {
                shmem.world().allReduce(1, Op.SUM);
            } else if (args[0].equals("mismatch")) {
                shmem.barrier();
            }
        });
    }

    public static void refuse(Shmem shmem, long length) {
        try {
            shmem.allocateLongs(length);
        } catch (ShmemException e) {
            System.out.println(e.getMessage());
        }
    }

    private static void refuseMessage(Shmem shmem) {
        try {
            shmem.send(1 - shmem.myPe(), new byte[(64 << 20) + 1]);
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }

    private static void churn(Shmem shmem) throws IOException {
        // The peer's inbox is mapped on first use, which must not fall between the counts.
        shmem.send(1 - shmem.myPe(), new byte[1]);
        shmem.receiveAny();
        shmem.allocateLongs(1).free();
        long before = sharedMappings();
        for (int round = 0; round < 10_000; round++) {
            shmem.allocateLongs(round % 1000 == 0 ? 1 << 20 : round).free();
        }
        System.out.println("mappings grew by " + Math.max(0, sharedMappings() - before));
    }

    private static long sharedMappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("memfd:jmca"))
                .count();
    }

    public static void flood(Shmem shmem, LongArray cells, int rounds) {
        int peer = 1 - shmem.myPe();
        Span<long[]> fetched = cells.slice(2L * LENGTH, LENGTH);
        for (int i = 0; i < rounds; i++) {
            cells.on(peer).putAsync(1, cells.slice(LENGTH, LENGTH - 1));
            cells.on(peer).getAsync(LENGTH, fetched);
            for (int j = 0; j < 1000; j++) {
                cells.on(peer).add(0, 1);
            }
        }
        shmem.barrier();
        System.out.println("the flood brought " + cells.get(0));
    }

    public static void closeUnderOtherThreads(Shmem shmem, LongArray cells) throws Exception {
        int peer = 1 - shmem.myPe();
        CountDownLatch running = new CountDownLatch(3);
        List<FutureTask<String>> racers = List.of(
                race(running, () -> cells.on(peer).getAndAdd(0, 1)),
                race(running, () -> cells.on(peer).put(1, cells.slice(LENGTH, 8192))),
                race(running, () -> cells.on(peer).get(0, Span.of(new long[100]))));
        running.await();
        shmem.close();
        for (FutureTask<String> racer : racers) {
            System.out.println(racer.get());
        }
    }

    private static FutureTask<String> race(CountDownLatch running, Runnable operation) {
        FutureTask<String> task = new FutureTask<>(() -> {
            operation.run();
            running.countDown();
            try {
                while (true) {
                    operation.run();
                    Thread.yield();
                }
            } catch (IllegalStateException expected) {
                return "a racing thread found it closed";
            }
        });
        Thread.ofPlatform().start(task);
        return task;
    }
}
