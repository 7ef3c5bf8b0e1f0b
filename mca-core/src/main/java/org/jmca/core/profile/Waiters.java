package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jmca.component.SetupException;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * The threads that have started a PE's async calls or wait for them. A thread of its own looks at them at each tick, so
 * that a sleep before a wait is not taken for a part of it, and so that a wait which no call ends is found too. The
 * tally's monitor guards this.
 */
final class Waiters {
    static final long TICK_NANOS = 1_000_000;

    /** The pause after a tick grows by as much for each so many steps, which keeps the ticks to a small part of a core. */
    private static final int STEPS_PER_TICK = 1_000;

    /** Else the ends of a long chain of stages would take quadratic time. The ticks follow it to its end. */
    private static final int STEPS_PER_COMPLETION = 500;

    private final Tally tally;
    private final List<Waiter> watched = new ArrayList<>();
    private final ScopedValue<Waiter> completingFor = ScopedValue.newInstance();
    private boolean ticking;
    private long lastTick = System.nanoTime();
    private int threadsAtLastTick;
    private boolean sawDependents;
    private volatile boolean closed;

    Waiters(Tally tally) {
        this.tally = tally;
    }

    /** Notes that the current thread starts a call. */
    WatchedCall add(AsyncCall call) {
        Waiter owner = completingFor.isBound() ? completingFor.get() : tally.waiterOf(Thread.currentThread());
        watch(owner);
        WatchedCall added = new WatchedCall(tally, call, owner);
        owner.pending.add(added);
        return added;
    }

    /** Tells the waits that a call leads to of its end. It returns its owner's if that only suspects the call. */
    @Nullable
    FutureWait beforeCompletion(WatchedCall ended, boolean maySuspect) {
        sawDependents |= maySuspect;
        Set<FutureWait> reached = new HashSet<>();
        findWaits(new FutureGraph(STEPS_PER_COMPLETION), ended, reached::add);
        reached.forEach(wait -> wait.addReason(ended));
        FutureWait own = maySuspect ? ended.owner.look() : null;
        return own != null && !reached.contains(own) && own.addSuspect(ended) ? own : null;
    }

    boolean isInCallback() {
        return completingFor.isBound();
    }

    /** Calls that the callbacks start belong to that owner. */
    void runFor(Waiter owner, Runnable callbacks) {
        ScopedValue.where(completingFor, owner).run(callbacks);
    }

    /** Adds the waits that are over to the totals, and returns those of the others that are for a call. */
    List<Call> unfinished() {
        return watched.stream().flatMap(waiter -> waiter.unfinished().stream()).toList();
    }

    /** Whether the program has made futures that depend on its calls, and the JVM has hidden who waits for them. */
    boolean hasGuessed() {
        return !FutureGraph.isReadable()
                && (sawDependents || pendingCalls().stream().anyMatch(WatchedCall::hasDependents));
    }

    /** Returns how many steps it took. It may clear the interrupt of the calling thread. */
    int tick() {
        FutureGraph graph = new FutureGraph(Integer.MAX_VALUE);
        Map<FutureWait, WatchedCall> awaited = new HashMap<>();
        pendingCalls().forEach(call -> findWaits(graph, call, wait -> awaited.putIfAbsent(wait, call)));
        try {
            watched.forEach(waiter -> waiter.tick(awaited));
        } finally {
            watched.removeIf(waiter -> !waiter.isWatched());
        }
        countThreads();
        lastTick = System.nanoTime();
        return graph.steps() + watched.size();
    }

    /** Any thread may call it. */
    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    private List<WatchedCall> pendingCalls() {
        return watched.stream().flatMap(waiter -> waiter.pending.stream()).toList();
    }

    private void findWaits(FutureGraph graph, WatchedCall source, Consumer<FutureWait> found) {
        graph.findWaits(source.call.toCompletableFuture(), (thread, blocker) -> {
            Waiter waiter = tally.waiterOf(thread);
            watch(waiter);
            FutureWait wait = waiter.look();
            if (wait != null && wait.isOn(blocker)) {
                found.accept(wait);
            }
        });
    }

    private void watch(Waiter waiter) {
        if (!waiter.isWatched()) {
            watched.add(waiter);
            waiter.watchSince(lastTick);
        }
        if (!ticking && !closed) {
            startTicks();
        }
    }

    private void startTicks() {
        try {
            Threads.start(
                    Threads.daemon("jmca-profile-waits", () -> Threads.retryWhileHeapIsFull(this::tickUntilIdle)));
            ticking = true;
        } catch (SetupException noThread) {
            // The next call tries again.
        }
    }

    private void tickUntilIdle() {
        for (int steps = 0; ; ) {
            Threads.park(TICK_NANOS + steps * TICK_NANOS / STEPS_PER_TICK);
            synchronized (tally) {
                if (closed || watched.isEmpty()) {
                    ticking = false;
                    return;
                }
                steps = tick();
            }
        }
    }

    /** It takes two ticks, since a thread that has just been woken still seems to wait. */
    private void countThreads() {
        long waiting = watched.stream().filter(Waiter::waitsForCall).count();
        int threads = tally.threadsInCalls.get() + (int) waiting;
        tally.noteThreads(Math.min(threads, threadsAtLastTick));
        threadsAtLastTick = threads;
    }
}
