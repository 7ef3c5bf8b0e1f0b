package org.jmca.profile;

import static org.jmca.profile.Profiled.LATE_MILLIS;
import static org.jmca.profile.Profiled.ROUNDS;
import static org.jmca.profile.Profiled.SLOW_PE;
import static org.jmca.profile.Profiled.pause;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;

/** Those of {@link Profiled}'s programs that wait in futures or in several threads. */
final class ProfiledWaits {
    static final int QUICK_TASKS = 4_000;

    private static final int QUICK_REPLIES = 1_000;
    private static final int BURST = 50;
    private static final int WAITERS = 200;
    private static final int WAYS = 13;

    private ProfiledWaits() {}

    /** PE 0 waits for the slow PE, in each way that bypasses JMCA's own futures. */
    static void dependentFutures(Shmem shmem) throws Exception {
        Team world = shmem.world();
        for (int tag = 0; tag < WAYS; tag++) {
            shmem.barrier();
            pause(shmem.myPe() == SLOW_PE ? LATE_MILLIS : 0);
            if (shmem.myPe() != 0) {
                world.send(0, tag, Span.of(new long[1]));
                continue;
            }
            CompletableFuture<?> prompt = world.receiveAsync(1, tag, Span.of(new long[1])); // start
            CompletableFuture<?> late = world.receiveAsync(SLOW_PE, tag, Span.of(new long[1]));
            waitInWay(tag, prompt, late);
            prompt.join();
            late.join();
        }
        if (shmem.myPe() == 0) {
            waitBeside(world.receiveAsync(SLOW_PE, 9, Span.of(new long[1])));
        }
        shmem.barrier();
        pause(shmem.myPe() == SLOW_PE ? LATE_MILLIS : 0);
        CompletableFuture<Void> sync = world.syncAsync();
        CompletableFuture<Void> both = sync.thenCompose(_ -> world.syncAsync());
        while (shmem.myPe() == SLOW_PE && !both.isDone()) {
            pause(1);
        }
        both.join(); // chain of collectives
    }

    private static void waitBeside(CompletableFuture<?> never) throws Exception {
        CompletableFuture<Void> all = CompletableFuture.allOf(never);
        for (int attempt = 0; attempt < LATE_MILLIS / 5; attempt++) {
            all.copy().completeOnTimeout(null, 5, TimeUnit.MILLISECONDS).join(); // timed out
        }
        CompletableFuture.runAsync(() -> pause(LATE_MILLIS)).join(); // local work
        CompletableFuture.runAsync(() -> compute(LATE_MILLIS), Thread::startVirtualThread)
                .join(); // virtual work
        try (var pool = Executors.newSingleThreadExecutor()) {
            pool.submit(() -> pause(LATE_MILLIS / 4)).get(1, TimeUnit.MINUTES); // submitted work
            pool.execute(() -> pause(LATE_MILLIS / 4));
            pool.shutdown();
            var _ = pool.awaitTermination(1, TimeUnit.MINUTES); // last work
        }
        Thread helper = Thread.ofPlatform().start(() -> pause(LATE_MILLIS / 4));
        helper.join(); // helper's work
        Thread.ofPlatform().start(() -> pause(LATE_MILLIS / 4)).join(Duration.ofMinutes(1)); // helper in time
        var latch = new CountDownLatch(1);
        Thread.ofPlatform().start(() -> {
            pause(LATE_MILLIS / 4);
            latch.countDown();
        });
        var _ = latch.await(1, TimeUnit.MINUTES); // helper's latch
    }

    private static void waitInWay(int way, CompletableFuture<?> prompt, CompletableFuture<?> late) throws Exception {
        CompletableFuture<Void> both = CompletableFuture.allOf(prompt, late);
        switch (way) {
            case 0 -> both.join(); // all of
            case 1 -> CompletableFuture.anyOf(late, new CompletableFuture<>()).get(); // any of
            case 2 -> late.thenRunAsync(() -> {}).join(); // stage
            case 3 -> both.thenRunAsync(() -> pause(LATE_MILLIS)).join(); // long stage
            case 4 -> {
                Thread third = Thread.ofPlatform().start(() -> joinElsewhere(both));
                third.join(); // for a third thread
            }
            case 5 -> {
                var promise = new CompletableFuture<Void>();
                var _ = both.thenAccept(promise::complete);
                promise.join(); // by hand
            }
            case 6 -> {
                var promises = Map.of(way, new CompletableFuture<Void>());
                var _ = both.thenRun(() -> promises.get(way).complete(null));
                promises.get(way).join(); // in a map
            }
            case 7 -> {
                var promises = Map.of(way, new CompletableFuture<Void>());
                var _ = both.thenRunAsync(() -> {
                    pause(LATE_MILLIS);
                    promises.get(way).complete(null);
                });
                promises.get(way).join(); // handed over
            }
            case 8 -> {
                var latch = new CountDownLatch(1);
                var _ = both.thenRun(latch::countDown);
                latch.await(); // latch
            }
            case 9 -> {
                var queue = new LinkedBlockingQueue<Integer>();
                var _ = both.thenRun(() -> queue.add(way));
                var _ = queue.take(); // queue
            }
            case 10 -> {
                var latch = new CountDownLatch(1);
                var _ = both.thenRun(latch::countDown);
                try (var pool = Executors.newSingleThreadExecutor()) {
                    pool.submit(() -> latch.await(1, TimeUnit.MINUTES)).get(); // for a task
                }
            }
            case 11 -> {
                var latch = new CountDownLatch(1);
                var _ = both.thenRun(latch::countDown);
                Thread third = Thread.ofPlatform().start(new FutureTask<>(() -> latch.await(1, TimeUnit.MINUTES)));
                third.join(Duration.ofMinutes(1)); // for a thread in time
            }
            default -> both.get(1, TimeUnit.MINUTES); // timed
        }
    }

    private static void joinElsewhere(CompletableFuture<?> future) {
        future.join(); // third thread
    }

    static void computeBesideAListener(Shmem shmem) throws InterruptedException {
        Team world = shmem.world();
        Thread listener = Thread.ofPlatform().start(() -> world.receive(0, 0, Span.of(new long[1])));
        world.send(0, 0, Span.of(new long[] {compute(2_000)}));
        listener.join();
    }

    /** Each round, all of PE 0's threads but one have their message at once. */
    static void manyWaiters(Shmem shmem) {
        Team world = shmem.world();
        for (int round = 0; round < ROUNDS; round++) {
            try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int tag = WAITERS; tag >= 0 && shmem.myPe() == 0; tag--) {
                    var message = world.receiveAsync(1, tag, Span.of(new long[1]));
                    threads.execute(() -> message.copy().join());
                }
                shmem.barrier();
                for (int tag = WAITERS; tag >= 0 && shmem.myPe() == 1; tag--) {
                    pause(tag == 0 ? LATE_MILLIS : 0);
                    world.send(0, tag, Span.of(new long[1]));
                }
            }
        }
    }

    /** PE 0 waits for short tasks of its own pool, while replies that it does not need keep coming. */
    static void quickTasks(Shmem shmem, int idleThreads) {
        startIdle(idleThreads);
        Team world = shmem.world();
        try (var pool = Executors.newSingleThreadExecutor()) {
            for (int task = 0; task < QUICK_TASKS; task++) {
                if (shmem.myPe() == 1) {
                    world.receive(0, 0, Span.of(new long[1]));
                    world.send(0, 0, Span.of(new long[1]));
                    continue;
                }
                var reply = world.receiveAsync(1, 0, Span.of(new long[1])).thenRun(() -> {});
                world.send(1, 0, Span.of(new long[1]));
                CompletableFuture.supplyAsync(() -> compute(0), pool).join(); // quick task
                reply.join();
            }
        }
    }

    /**
     * PE 0 waits for replies that take less than the profiler's tick, and prints how many it had to wait for. It then
     * asks for many at once, and last for a slow one.
     */
    static void quickReplies(Shmem shmem, int idleThreads) {
        Team world = shmem.world();
        if (shmem.myPe() == 1) {
            long[] millis = new long[1];
            for (int reply = 0; reply < QUICK_REPLIES + BURST + 1; reply++) {
                world.receive(0, 0, Span.of(millis));
                pause(millis[0]);
                world.send(0, 0, Span.of(millis));
            }
            return;
        }
        startIdle(idleThreads);
        int waits = 0;
        for (int reply = 0; reply < QUICK_REPLIES; reply++) {
            var promise = askForReply(world, 1);
            waits += promise.isDone() ? 0 : promise.join(); // quick reply
        }
        System.out.println(waits);
        var burst =
                IntStream.range(0, BURST).mapToObj(_ -> askForReply(world, 0)).toList();
        burst.forEach(CompletableFuture::join);
        askForReply(world, 2 * LATE_MILLIS).join(); // after a burst
    }

    /** No future leads to the promise, since the callback finds it in a queue. */
    private static CompletableFuture<Integer> askForReply(Team world, long millis) {
        var promise = new CompletableFuture<Integer>();
        var holder = new LinkedBlockingQueue<>(List.of(promise));
        var _ = world.receiveAsync(1, 0, Span.of(new long[1]))
                .thenRun(() -> holder.remove().complete(1));
        world.send(1, 0, Span.of(new long[] {millis}));
        return promise;
    }

    private static void startIdle(int threads) {
        var never = new CountDownLatch(1);
        for (int i = 0; i < threads; i++) {
            Thread.ofPlatform().daemon().start(new FutureTask<>(() -> never.await(1, TimeUnit.HOURS)));
        }
    }

    private static long compute(long millis) {
        long state = 1;
        for (long end = System.nanoTime() + Duration.ofMillis(millis).toNanos(); System.nanoTime() < end; ) {
            for (int i = 0; i < 100_000; i++) {
                state = state * 31 + i;
            }
        }
        return state;
    }
}
