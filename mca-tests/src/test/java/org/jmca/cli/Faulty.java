package org.jmca.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricLock;

/** Jobs in which PE 1 misbehaves. The arguments are the scenario and, for some, the manner of its end. */
public final class Faulty {
    public static final List<String> WAITS = List.of("barrier", "await", "lock", "receive", "get", "gather", "quiet");
    static final int VICTIM = 1;

    private Faulty() {}

    public static void main(String[] arguments) throws Exception {
        String manner = arguments.length > 1 ? arguments[1] : "";
        switch (arguments[0]) {
            case "start" -> start(manner);
            case "open", "init" -> {
                sabotage(arguments[0]);
                observe("init", Shmem::init);
            }
            case "decline" -> {
                sabotage(arguments[0]);
                Shmem.run(_ -> IO.println("started"));
            }
            case "linger" -> linger();
            case "waits" -> waits(manner);
            case "close" -> close(manner);
            case "run" -> Shmem.run(shmem -> run(shmem, manner));
            case "hang" -> Shmem.run(Faulty::hang);
            case "count" -> Shmem.run(shmem -> count(shmem, Path.of(manner)));
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static void start(String manner) throws Exception {
        if (isVictim()) {
            end(manner);
        }
        observe("init", Shmem::init);
    }

    private static boolean isVictim() {
        return Integer.parseInt(System.getenv("JMCA_PE")) == VICTIM;
    }

    private static void sabotage(String phase) {
        if (isVictim()) {
            System.setProperty(Saboteur.PHASE, phase);
        }
    }

    private static void linger() throws InterruptedException {
        Shmem.run(Shmem::barrier);
        IO.println("ready " + System.getenv("JMCA_PE") + " "
                + ProcessHandle.current().pid());
        Thread.sleep(Duration.ofMinutes(1));
    }

    /** The survivors embed the library, and wait in every way at once. */
    private static void waits(String manner) throws Exception {
        Shmem shmem = Shmem.init();
        LongArray words = shmem.allocateLongs(2);
        SymmetricLock lock = shmem.allocateLock();
        if (shmem.myPe() == VICTIM) {
            lock.lock();
            shmem.barrier();
            Thread.sleep(200);
            end(manner);
        }
        shmem.barrier();
        Map<String, Runnable> waits = Map.of(
                "barrier", shmem::barrier,
                "await", () -> words.await(0, value -> value != 0),
                "lock", lock::lock,
                "receive", () -> shmem.receive(VICTIM),
                "get", () -> forever(() -> words.on(VICTIM).get(1), shmem),
                "gather", () -> gatherForever(words),
                "quiet", () -> forever(() -> words.on(VICTIM).put(1, 1), shmem));
        List<Thread> threads = new ArrayList<>();
        waits.forEach((name, wait) -> threads.add(Thread.ofPlatform().start(() -> observe(name, wait))));
        for (Thread thread : threads) {
            thread.join();
        }
        shmem.close();
        IO.println("survived");
    }

    /** It makes no other call, so it is the gather that has to notice. */
    private static void gatherForever(LongArray words) {
        long[] indices = new long[50_000];
        Arrays.fill(indices, VICTIM * words.length());
        Span<long[]> values = Span.of(new long[indices.length]);
        while (true) {
            words.global().gather(values, Span.of(indices));
            Thread.yield();
        }
    }

    private static void forever(Runnable operation, Shmem shmem) {
        while (true) {
            operation.run();
            shmem.quiet();
            Thread.yield();
        }
    }

    private static void close(String manner) throws Exception {
        Shmem shmem = Shmem.init();
        shmem.barrier();
        if (shmem.myPe() == VICTIM) {
            Thread.sleep(200);
            end(manner);
        }
        observe("close", shmem::close);
    }

    private static void run(Shmem shmem, String manner) throws Exception {
        shmem.barrier();
        if (shmem.myPe() == VICTIM && manner.startsWith("job")) {
            shmem.exit(Integer.parseInt(manner.substring("job".length())));
        } else if (shmem.myPe() == VICTIM) {
            end(manner);
        }
        shmem.barrier();
        IO.println("passed the barrier");
    }

    private static void hang(Shmem shmem) {
        shmem.barrier();
        IO.println("ready " + shmem.myPe() + " " + ProcessHandle.current().pid());
        if (shmem.myPe() == VICTIM) {
            shmem.receive(0);
        }
        shmem.barrier();
    }

    /** Counts on PE 1 until the file appears, and checks that no increment was lost. */
    private static void count(Shmem shmem, Path stop) throws InterruptedException {
        LongArray counter = shmem.allocateLongs(1);
        IO.println("ready " + shmem.myPe() + " " + ProcessHandle.current().pid());
        long rounds = 0;
        do {
            counter.on(VICTIM).add(0, 1);
            rounds++;
            Thread.sleep(Duration.ofMillis(5));
        } while (shmem.world().allReduce(stop.toFile().exists() ? 1L : 0L, Op.MAX) == 0);
        shmem.barrier();
        IO.println("correct: " + (counter.on(VICTIM).get(0) == rounds * shmem.nPes()));
    }

    private static void observe(String name, Runnable wait) {
        try {
            wait.run();
            IO.println(name + " returned");
        } catch (PeerFailedException e) {
            IO.println(name + " named PE " + e.pe() + " at " + System.currentTimeMillis());
        }
    }

    static void end(String manner) throws IOException, InterruptedException {
        IO.println("ending at " + System.currentTimeMillis());
        switch (manner) {
            case "kill" -> {
                Signals.send("KILL", ProcessHandle.current().pid());
                Thread.sleep(Duration.ofMinutes(1));
            }
            case "throw" -> throw new ArithmeticException("the victim's own");
            default -> System.exit(Integer.parseInt(manner.substring("exit".length())));
        }
    }
}
