package org.jmca.testkit.semantics;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.jmca.shmem.IntArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricLock;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Threads;
import org.jmca.testkit.semantics.support.Type;

/** Locks, interrupts, and many threads in one PE. */
final class ThreadChecks {
    private static final int THREADS = 8;
    private static final int WAITERS = 6;
    private static final int BLOCK = 300;

    private ThreadChecks() {}

    static void locks(Pe pe) throws Exception {
        SymmetricLock lock = pe.shmem.allocateLock();
        LongArray counter = pe.shmem.allocateLongs(1);
        RemoteLongs word = counter.on(pe.common.nextInt(pe.count));
        int rounds = 8 * pe.scale;
        for (int round = 0; round < rounds; round++) {
            switch (round % 4) {
                case 0 -> lock.lockInterruptibly();
                case 1 -> Expect.that(lock.tryLock(1, TimeUnit.DAYS), "the lock is had within a day");
                default -> lock.lock();
            }
            incrementAndUnlock(word, 0, lock);
        }
        pe.world.sync();
        Expect.equal(word.get(0), (long) rounds * pe.count, "a counter that a lock guards");
        rules(pe, lock);
        firstComeFirstServed(pe, lock, word);
        counter.free();
        lock.free();
    }

    /** Threads of PEs chosen at random queue up one after another, and draw a ticket when they get the lock. */
    private static void firstComeFirstServed(Pe pe, SymmetricLock lock, RemoteLongs tickets) throws Exception {
        boolean holder = pe.me == pe.common.nextInt(pe.count);
        long first = tickets.getAtomic(0);
        pe.world.sync();
        Expect.that(!holder || lock.tryLock(), "a free lock can be had");
        Map<Integer, FutureTask<Long>> waiters = new HashMap<>();
        for (int place = 0; place < WAITERS; place++) {
            pe.world.sync();
            if (pe.me == pe.common.nextInt(pe.count)) {
                waiters.put(place, queueUp(lock, tickets));
            }
        }
        pe.world.sync();
        if (holder) {
            lock.unlock();
        }
        for (var waiter : waiters.entrySet()) {
            Expect.equal(waiter.getValue().get() - first, (long) waiter.getKey(), "a waiter's turn");
        }
    }

    private static FutureTask<Long> queueUp(SymmetricLock lock, RemoteLongs tickets) throws InterruptedException {
        FutureTask<Long> waiter = new FutureTask<>(() -> {
            lock.lock();
            try {
                return tickets.getAndAdd(0, 1);
            } finally {
                lock.unlock();
            }
        });
        Thread thread = Thread.ofPlatform().daemon().start(waiter);
        // The API does not show that a thread has its place, and a parked one may still be on its way there.
        while (thread.isAlive() && !Arrays.toString(thread.getStackTrace()).contains("QueueLock.awaitTurn")) {
            Thread.sleep(1);
        }
        return waiter;
    }

    /** There is no quiet: unlocking completes the put. */
    private static void incrementAndUnlock(RemoteLongs words, int index, SymmetricLock lock) {
        try {
            words.put(index, words.get(index) + 1);
        } finally {
            lock.unlock();
        }
    }

    private static void rules(Pe pe, SymmetricLock lock) throws Exception {
        Expect.throwing(UnsupportedOperationException.class, "newCondition", lock::newCondition);
        boolean holder = pe.me == pe.common.nextInt(pe.count);
        pe.shmem.barrier();
        if (holder) {
            Expect.that(lock.tryLock(), "a free lock can be had");
            Expect.throwing(IllegalStateException.class, "locking twice", lock::lock);
        }
        pe.world.sync();
        Threads.run(2, _ -> {
            Expect.that(!lock.tryLock(), "a held lock cannot be had");
            Expect.that(!lock.tryLock(2, TimeUnit.MILLISECONDS), "a held lock cannot be had in time");
            Expect.throwing(IllegalMonitorStateException.class, "unlocking another's lock", lock::unlock);
        });
        pe.world.sync();
        if (holder) {
            lock.unlock();
        }
        passThrough(lock); // Those that gave up hold nobody up.
    }

    private static void passThrough(SymmetricLock lock) {
        lock.lock();
        try {
            Thread.yield();
        } finally {
            lock.unlock();
        }
    }

    static void interrupts(Pe pe) throws Exception {
        LongArray longs = pe.shmem.allocateLongs(pe.maxBytes() / Long.BYTES);
        IntArray ints = pe.shmem.allocateInts(1);
        SymmetricLock lock = pe.shmem.allocateLock();
        Expect.equal(longs.await(0, now -> now == 1, Duration.ofMillis(1)), OptionalLong.empty(), "a vain await");
        Expect.equal(ints.await(0, now -> now == 1, Duration.ZERO), OptionalInt.empty(), "a vain await");
        Expect.equal(ints.await(0, now -> now == 0, Duration.ZERO), OptionalInt.of(0), "a satisfied await");
        List<Expect.Action> waits = List.of(
                () -> longs.await(0, now -> now == 1),
                () -> ints.await(0, now -> now == 1, Duration.ofDays(1)),
                () -> pe.shmem.receive(pe.after(1)),
                pe.shmem::receiveAny,
                () -> pe.shmem.receiveAny(Duration.ofDays(1)));
        for (Expect.Action wait : waits) {
            Threads.run(2, _ -> {
                Thread.ofVirtual().start(Thread.currentThread()::interrupt);
                Expect.throwing(ShmemException.class, "an interrupted wait", wait);
                Expect.that(Thread.interrupted(), "the interrupt flag stays set");
            });
        }
        pe.world.sync();

        Thread.currentThread().interrupt();
        long[] sent = Type.LONGS.values(pe.own.nextLong(), 0, (int) longs.length());
        long[] fetched = new long[sent.length];
        longs.on(pe.after(1)).put(0, Span.of(sent));
        ints.on(pe.after(-1)).add(0, 5);
        pe.shmem.send(pe.after(1), new byte[] {42});
        pe.shmem.barrier();
        longs.on(pe.after(1)).get(0, Span.of(fetched));
        int added = ints.on(pe.after(1)).getAndAdd(0, 0);
        passThrough(lock);
        long members = pe.world.allReduce(1, Op.SUM);
        lock.free();
        longs.free();
        Expect.that(Thread.interrupted(), "other calls keep the interrupt flag");
        Expect.equal(fetched, sent, "what an interrupted thread put and got");
        Expect.equal(added, 5, "what an interrupted thread added");
        Expect.equal(members, pe.count, "what an interrupted thread reduced");
        Expect.equal(ints.await(0, now -> now != 0), 5, "an awaited int");
        Expect.equal(pe.shmem.receive(pe.after(-1)).payload()[0], 42, "the message after interrupted receives");
        ints.free();
    }

    /** Eight threads mix puts, gets, atomics, a lock and collectives on teams of their own. */
    static void threads(Pe pe) throws Exception {
        LongArray blocks = pe.shmem.allocateLongs((long) THREADS * BLOCK);
        LongArray counters = pe.shmem.allocateLongs(3);
        SymmetricLock lock = pe.shmem.allocateLock();
        List<Team> teams = new ArrayList<>();
        for (int thread = 0; thread < THREADS; thread++) {
            teams.add(pe.world.split(0, thread % 2 == 0 ? pe.me : -pe.me));
        }
        int rounds = 3 * pe.scale;
        Threads.run(THREADS, thread -> {
            for (int round = 0; round < rounds; round++) {
                RemoteLongs remote = blocks.on(pe.after(thread));
                long[] sent = Type.LONGS.values(round, pe.me * THREADS + thread, BLOCK);
                long[] fetched = new long[BLOCK];
                remote.put((long) thread * BLOCK, Span.of(sent));
                for (int target = 0; target < pe.count; target++) {
                    counters.on(target).add(0, 1);
                }
                Expect.that(counters.on(0).getAndAdd(1, 1) >= round, "a counter never goes back");
                pe.shmem.quiet();
                remote.get((long) thread * BLOCK, Span.of(fetched));
                Expect.equal(fetched, sent, "what thread " + thread + " put");
                lock.lock();
                incrementAndUnlock(counters.on(0), 2, lock);
                long sum = teams.get(thread).allReduce(thread + round, Op.SUM);
                Expect.equal(sum, (long) (thread + round) * pe.count, "the sum of thread " + thread);
            }
        });
        pe.shmem.barrier();
        long updates = (long) rounds * THREADS * pe.count;
        Expect.equal(counters.get(0), updates, "the posted additions");
        Expect.equal(counters.on(0).get(1), updates, "the fetching additions");
        Expect.equal(counters.on(0).get(2), updates, "the additions under the lock");
        teams.forEach(Team::close);
        lock.free();
        counters.free();
        blocks.free();
    }
}
