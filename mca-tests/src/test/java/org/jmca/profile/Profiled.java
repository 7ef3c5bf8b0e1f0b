package org.jmca.profile;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import org.jmca.shmem.Codec;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.LongMailbox;
import org.jmca.shmem.Op;
import org.jmca.shmem.Rendezvous;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricLock;
import org.jmca.shmem.Team;
import org.jmca.testkit.TestJob;

/** Programs to profile. The tests find a line by the comment at its end. */
public final class Profiled {
    static final int SLOW_PE = 2;
    static final int ROUNDS = 6;
    static final int LATE_MILLIS = 400;
    static final int POLLS = 20;
    static final int SHORT_CALLS = 200_000;

    private Profiled() {}

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "slow" -> Shmem.run(Profiled::slow);
            case "kinds" -> Shmem.run(Profiled::kinds);
            case "futures" -> Shmem.run(ProfiledWaits::dependentFutures);
            case "beside" -> Shmem.run(ProfiledWaits::computeBesideAListener);
            case "many-waiters" -> Shmem.run(ProfiledWaits::manyWaiters);
            case "one-queue" -> Shmem.run(ProfiledQueues::oneQueue);
            case "takes-in-a-loop" -> Shmem.run(ProfiledQueues::takesInALoop);
            case "heartbeats" -> Shmem.run(ProfiledQueues::heartbeats);
            case "deep" -> Shmem.run(shmem -> deepCalls(shmem, 500));
            case "helpers" -> Shmem.run(ProfiledQueues::helpers);
            case "quick-tasks" -> Shmem.run(shmem -> ProfiledWaits.quickTasks(shmem, 0));
            case "quick-tasks-in-a-crowd" -> Shmem.run(shmem -> ProfiledWaits.quickTasks(shmem, 100));
            case "quick-replies-in-a-crowd" -> Shmem.run(shmem -> ProfiledWaits.quickReplies(shmem, 1_000));
            case "polled-hang" -> Shmem.run(Profiled::pollForAMemberThatHasClosed);
            case "short" -> Shmem.run(Profiled::shortCalls);
            case "futures-in-one-jvm" ->
                TestJob.of(3).set("profile_dir", args[1]).run(ProfiledWaits::dependentFutures);
            case "one-jvm" -> TestJob.of(3).set("profile_dir", args[1]).run(Profiled::slow);
            case "twice" -> {
                var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1]));
                Rendezvous rendezvous = Rendezvous.at(address, Integer.parseInt(args[2]), 3, args[3]);
                Shmem.call(rendezvous, shmem -> {
                    return shmem.world().allReduce(1, Op.SUM); // first job
                });
                Shmem.call(rendezvous, shmem -> {
                    slow(shmem);
                    return 0;
                });
            }
            case "stop-and-halt" ->
                Shmem.run(_ -> {
                    FlightRecorder.getFlightRecorder().getRecordings().forEach(Recording::stop);
                    Runtime.getRuntime().halt(9);
                });
            case "many" ->
                TestJob.of(Integer.parseInt(args[1]))
                        .timeout(Duration.ofMinutes(3))
                        .withoutLeakChecks()
                        .run(Profiled::ring);
            case "until" -> Shmem.run(shmem -> untilFileExists(shmem, Path.of(args[1])));
            default -> Shmem.run(shmem -> endBadly(shmem, args[0]));
        }
    }

    /** The slow PE is late for the barrier, and PE 0 for the broadcast, by less. */
    private static void slow(Shmem shmem) {
        LongArray data = shmem.allocateLongs(128);
        Span<long[]> block = Span.of(new long[128]);
        for (int round = 0; round < ROUNDS; round++) {
            pause(shmem.myPe() == SLOW_PE ? 120 : 0);
            data.on((shmem.myPe() + 1) % shmem.nPes()).put(0, block); // put
            shmem.barrier(); // barrier
            pause(shmem.myPe() == 0 ? 40 : 0);
            shmem.world().broadcast(block.slice(0, 2), 1); // broadcast
        }
    }

    /** For two PEs on two hosts. */
    private static void kinds(Shmem shmem) {
        Team world = shmem.world();
        int other = 1 - shmem.myPe();
        LongArray data = shmem.allocateLongs(4);
        SymmetricLock lock = shmem.allocateLock();
        Span<long[]> four = Span.of(new long[4]);
        data.on(other).put(0, 1); // single put
        shmem.quiet(); // quiet
        data.await(0, value -> value == 1); // await
        data.on(other).get(0, four); // get
        data.on(other).getAndAdd(1, 1); // atomic
        lock.lock(); // lock
        try {
            data.on(other).add(2, 1);
        } finally {
            lock.unlock();
        }
        world.send(other, 7, four); // send
        world.receive(Team.ANY, 7, four); // receive
        pause(shmem.myPe() == 1 ? 300 : 0);
        var sum = world.allReduceAsync(four, four, Op.SUM);
        sum.join(); // join
        world.allToAll(four, new long[] {1, 3}); // uneven
        data.global().gather(Span.of(new long[3]), Span.of(new long[] {0, 4, 7})); // global
        data.on(other).accumulate(0, four, Op.SUM); // accumulate
        world.objects(Codec.strings()).allGather("twelve bytes"); // objects
        try (LongMailbox mailbox = world.longMailbox(1, (_, _, item) -> pause(item[0]))) {
            mailbox.send(other, other == 1 ? 400 : 0);
            mailbox.send(shmem.myPe(), 0);
            mailbox.finish(); // finish
        }
    }

    /** PE 0 is late once, and then the slow PE never comes. */
    private static void pollForAMemberThatHasClosed(Shmem shmem) throws Exception {
        try (Team team = shmem.world().split(0, shmem.myPe())) {
            pause(shmem.myPe() == 0 ? 100 : 0);
            poll(team.syncAsync(), 60_000);
            if (shmem.myPe() != SLOW_PE) {
                poll(team.syncAsync(), 100);
                pause(600_000);
            }
        }
        pause(600_000);
    }

    private static void poll(CompletableFuture<Void> future, long millis) throws Exception {
        for (int i = 0; i < POLLS; i++) {
            try {
                future.get(millis, TimeUnit.MILLISECONDS); // polled
                return;
            } catch (TimeoutException e) {
                // It tries again.
            }
        }
    }

    private static void shortCalls(Shmem shmem) {
        for (int i = 0; i < SHORT_CALLS; i++) {
            shmem.barrier(); // short barrier
            shmem.world().allReduce(i, Op.SUM); // short sum
        }
    }

    private static void ring(Shmem shmem) {
        LongArray data = shmem.allocateLongs(1024);
        for (int round = 0; round < 5; round++) {
            pause(shmem.myPe() == shmem.nPes() / 2 ? 900 : 100 + shmem.myPe());
            data.on((shmem.myPe() + 1) % shmem.nPes()).put(0, Span.of(new long[1024]));
            data.on(shmem.myPe() * 7 % shmem.nPes()).put(0, Span.of(new long[256]));
            shmem.barrier();
        }
    }

    private static void untilFileExists(Shmem shmem, Path file) {
        System.out.println(
                "process " + shmem.myPe() + " " + ProcessHandle.current().pid());
        while (shmem.world().allReduce(Files.exists(file) ? 1 : 0, Op.MAX) == 0) { // until
            pause(5);
        }
    }

    private static void endBadly(Shmem shmem, String how) {
        shmem.barrier(); // before the end
        if (shmem.myPe() == SLOW_PE) {
            pause(300);
            switch (how) {
                case "throw", "throw-async" -> throw new IllegalStateException("planted");
                case "exit" -> shmem.exit(5);
                case "halt" -> Runtime.getRuntime().halt(9);
                case "halt-later" -> {
                    while (!Files.exists(Path.of(System.getProperty("mca.profile_dir"), "pe-2.jfr"))) {
                        pause(100);
                    }
                    Runtime.getRuntime().halt(9);
                }
                case "interrupt" -> {
                    Thread.currentThread().interrupt();
                    throw new IllegalStateException("cancelled");
                }
                default -> pause(600_000);
            }
        }
        if (how.equals("hang-in-future") && shmem.myPe() == 1) {
            Team world = shmem.world();
            var toSelf = world.receiveAsync(1, 8, Span.of(new long[1]));
            var _ = toSelf.thenRun(() -> world.receive(SLOW_PE, 9, Span.of(new long[1]))); // in a callback
            world.send(1, 8, Span.of(new long[1]));
        }
        if (how.equals("hang-in-map")) {
            var promises = Map.of(7, new CompletableFuture<Void>());
            var message = shmem.world().receiveAsync(SLOW_PE, 7, Span.of(new long[1]));
            var _ = message.thenRun(() -> promises.get(7).complete(null));
            if (shmem.myPe() == 1) {
                new Semaphore(0).acquireUninterruptibly(); // no permit
            }
            promises.get(7).join(); // no promise
        }
        if (how.equals("hang-in-future")) {
            var message = shmem.world().receiveAsync(SLOW_PE, 7, Span.of(new long[1]));
            CompletableFuture.allOf(message).join(); // no message
        }
        if (how.endsWith("-async")) {
            CompletableFuture<Void> sync = shmem.world().syncAsync();
            if (shmem.myPe() == 0) {
                sync.join(); // own future
            }
            CompletableFuture.allOf(sync).join(); // dependent future
        }
        shmem.barrier(); // never ends
    }

    /** As deep as a framework's stack, or a listener's that starts its next receive in a callback. */
    private static void deepCalls(Shmem shmem, int depth) {
        if (depth > 0) {
            deepCalls(shmem, depth - 1);
            return;
        }
        for (int round = 0; round < ROUNDS; round++) {
            shmem.barrier(); // deep
        }
    }

    static void pause(long millis) {
        long end = System.nanoTime() + Duration.ofMillis(millis).toNanos();
        for (long left; (left = end - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
    }
}
