package org.jmca.testkit.semantics;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;

/** Freeing an array that calls are still using: each finishes or throws, and none reaches the array in its place. */
final class FreeChecks {
    private static final long OLD = 7;
    private static final long FRESH = -1;

    private FreeChecks() {}

    /** Another thread repeats calls on the array until one throws. */
    static void racing(Pe pe) throws Exception {
        int length = pe.maxBytes() / Long.BYTES;
        LongArray other = filled(pe, length, OLD);
        RemoteLongs neighbour = other.on(pe.after(1));
        long[] local = Buffer.filled(length, OLD);
        try (Team team = pe.world.split(0, pe.me)) {
            List<Function<LongArray, Runnable>> racers = List.of(
                    old -> writing(old.on(pe.after(1)), Span.of(local), old),
                    old -> reading(old.on(pe.after(1)), local),
                    old -> lending(neighbour, Span.ofLongs(old.segment())),
                    old -> reducing(team, old.slice(0, length)));
            for (Function<LongArray, Runnable> racer : racers) {
                race(pe, length, racer);
                Expect.equal(other.toArray(), Buffer.filled(length, OLD), "an array that a freed one was copied to");
            }
        }
        other.free();
    }

    private static Runnable writing(RemoteLongs remote, Span<long[]> source, LongArray signals) {
        return () -> {
            remote.put(0, source);
            remote.put(1, OLD);
            remote.or(2, OLD);
            remote.putStrided(0, 2, source.slice(0, 100));
            remote.putSignal(1, source.slice(0, 100), signals, 0, Signal.SET, OLD);
            remote.getAndSet(3, OLD);
        };
    }

    private static Runnable reading(RemoteLongs remote, long[] local) {
        return () -> {
            remote.get(0, Span.of(local));
            Expect.equal(local, Buffer.filled(local.length, OLD), "what a racing get returned");
            Expect.equal(remote.get(0), OLD, "an element that a racing get returned");
            Expect.equal(remote.getAtomic(0), OLD, "an element that a racing atomic returned");
        };
    }

    private static Runnable lending(RemoteLongs remote, Span<long[]> freed) {
        return () -> {
            remote.putAsync(0, freed);
            remote.getAsync(0, freed);
            remote.put(0, freed);
            remote.get(0, freed);
        };
    }

    private static Runnable reducing(Team team, Span<long[]> freed) {
        return () -> {
            team.allReduce(freed, freed, Op.MAX);
            team.broadcastAsync(freed, 0).join();
        };
    }

    private static void race(Pe pe, int length, Function<LongArray, Runnable> racer) throws Exception {
        LongArray old = filled(pe, length, OLD);
        Runnable calls = racer.apply(old);
        CountDownLatch running = new CountDownLatch(1);
        FutureTask<String> thread = new FutureTask<>(() -> {
            try {
                calls.run();
            } finally {
                running.countDown();
            }
            return Expect.throwing(IllegalStateException.class, "a call that raced with free", () -> repeat(calls));
        });
        Thread.ofPlatform().daemon().start(thread);
        running.await();
        old.free();
        LongArray fresh = filled(pe, length, FRESH);
        thread.get();
        pe.shmem.barrier();
        Expect.equal(fresh.toArray(), Buffer.filled(length, FRESH), "the array that took a freed one's place");
        fresh.free();
    }

    private static void repeat(Runnable calls) {
        while (true) {
            calls.run();
            Thread.yield();
        }
    }

    /** The source or the destination of an async collective on another team is freed before its future is done. */
    static void early(Pe pe) {
        int length = pe.maxBytes() / Long.BYTES;
        try (Team team = pe.world.split(0, pe.me)) {
            for (boolean freeSource : new boolean[] {true, false}) {
                LongArray source = filled(pe, length, OLD);
                LongArray sum = filled(pe, length, 0);
                CompletableFuture<Void> future = team.allReduceAsync(sum, source, Op.SUM);
                (freeSource ? source : sum).free();
                LongArray fresh = filled(pe, length, FRESH);
                future.join();
                LongArray kept = freeSource ? sum : source;
                Expect.equal(
                        kept.toArray(),
                        Buffer.filled(length, freeSource ? OLD * pe.count : OLD),
                        "the array that is kept");
                Expect.equal(fresh.toArray(), Buffer.filled(length, FRESH), "the array that took a freed one's place");
                fresh.free();
                kept.free();
            }
        }
    }

    private static LongArray filled(Pe pe, int length, long value) {
        LongArray array = pe.shmem.allocateLongs(length);
        array.copyFrom(Span.of(Buffer.filled(length, value)));
        pe.world.sync();
        return array;
    }
}
