package org.jmca.profile;

import static org.jmca.profile.Profiled.LATE_MILLIS;
import static org.jmca.profile.Profiled.pause;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;

/** Those of {@link Profiled}'s programs that wait on queues which callbacks fill. */
final class ProfiledQueues {
    static final int TAKES = 10;

    private ProfiledQueues() {}

    /** A platform thread and then a virtual one take from one queue at two lines in a row. */
    static void oneQueue(Shmem shmem) throws InterruptedException {
        for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            shmem.barrier();
            if (shmem.myPe() == 0) {
                kind.start(new FutureTask<>(() -> takeTwo(shmem.world()))).join();
                continue;
            }
            for (int tag = 0; tag < 2; tag++) {
                pause(LATE_MILLIS);
                shmem.world().send(0, tag, Span.of(new long[1]));
            }
        }
    }

    private static int takeTwo(Team world) throws InterruptedException {
        var queue = new LinkedBlockingQueue<Integer>();
        for (int tag = 0; tag < 2; tag++) {
            var _ = world.receiveAsync(1, tag, Span.of(new long[1])).thenRun(() -> queue.add(1));
        }
        int first = queue.take(); // first take
        return first + queue.take(); // second take
    }

    /** A virtual thread takes from one queue at one line, and does nothing in between. */
    static void takesInALoop(Shmem shmem) throws InterruptedException {
        Team world = shmem.world();
        if (shmem.myPe() == 0) {
            Thread.startVirtualThread(new FutureTask<>(() -> takeAll(world))).join();
            return;
        }
        world.receive(0, 0, Span.of(new long[1]));
        for (int tag = 0; tag < TAKES; tag++) {
            pause(LATE_MILLIS / 2);
            world.send(0, tag, Span.of(new long[1]));
        }
    }

    private static int takeAll(Team world) throws InterruptedException {
        var queue = new LinkedBlockingQueue<Integer>();
        for (int tag = 0; tag < TAKES; tag++) {
            var _ = world.receiveAsync(1, tag, Span.of(new long[1])).thenRun(() -> queue.add(1));
        }
        world.send(1, 0, Span.of(new long[1]));
        int taken = 0;
        while (taken < TAKES) {
            taken += queue.take(); // take in a loop
        }
        return taken;
    }

    /** PE 0 polls a queue beside two threads that have called JMCA and pause between their beats. */
    static void heartbeats(Shmem shmem) throws InterruptedException {
        Team world = shmem.world();
        if (shmem.myPe() == 1) {
            pause(2 * LATE_MILLIS);
            world.send(0, 0, Span.of(new long[1]));
            return;
        }
        var never = new CountDownLatch(1);
        Thread sleeping = beat(shmem, () -> Thread.sleep(20));
        Thread awaiting = beat(shmem, () -> never.await(20, TimeUnit.MILLISECONDS)); // between beats
        var queue = new LinkedBlockingQueue<Integer>();
        var _ = world.receiveAsync(1, 0, Span.of(new long[1])).thenRun(() -> queue.add(1));
        for (Integer reply = null; reply == null; ) {
            reply = queue.poll(30, TimeUnit.MILLISECONDS); // beside heartbeats
        }
        for (Thread heartbeat : List.of(sleeping, awaiting)) {
            heartbeat.interrupt();
            heartbeat.join();
        }
    }

    /** PE 0 waits for a helper that sleeps before a quick request, and then has a helper consume a late message. */
    static void helpers(Shmem shmem) throws InterruptedException {
        Team world = shmem.world();
        if (shmem.myPe() == 1) {
            world.receive(0, 0, Span.of(new long[1]));
            world.send(0, 0, Span.of(new long[1]));
            pause(2 * LATE_MILLIS);
            world.send(0, 1, Span.of(new long[1]));
            return;
        }
        var queue = new LinkedBlockingQueue<Integer>();
        var _ = world.receiveAsync(1, 1, Span.of(new long[1])).thenRun(() -> queue.add(1));
        var answered = new CountDownLatch(1);
        Thread.ofPlatform().start(() -> {
            shmem.quiet();
            pause(5 * LATE_MILLIS);
            var _ = world.receiveAsync(1, 0, Span.of(new long[1])).thenRun(answered::countDown);
            world.send(1, 0, Span.of(new long[1]));
        });
        answered.await(); // for a sleeper
        Thread.ofPlatform().start(new FutureTask<>(() -> consume(shmem, queue))).join();
    }

    private static int consume(Shmem shmem, BlockingQueue<Integer> queue) throws InterruptedException {
        Integer item = null;
        while (item == null) {
            shmem.quiet();
            item = queue.poll(20, TimeUnit.MILLISECONDS); // consumer
        }
        return item;
    }

    private interface Pause {
        void take() throws InterruptedException;
    }

    private static Thread beat(Shmem shmem, Pause pause) {
        return Thread.ofPlatform().start(new FutureTask<Void>(() -> {
            while (true) {
                shmem.quiet();
                pause.take();
            }
        }));
    }
}
