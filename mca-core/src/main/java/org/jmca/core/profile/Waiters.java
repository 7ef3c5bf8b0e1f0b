package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BiConsumer;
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

    /** The pause grows by a tick for each so many threads, which keeps the ticks to a small part of a core. */
    private static final int LOOKS_PER_TICK = 1_000;

    /** The ticks' walk goes on where it stopped. */
    private static final int STEPS_PER_TICK = 500;

    /** Enough for an allOf of a million. With no limit, the ends of a long chain's calls would take quadratic time. */
    private static final int STEPS_PER_COMPLETION = 64;

    private final Tally tally;
    private final List<Waiter> watched = new ArrayList<>();
    private final Map<Object, Object> shortcuts = new WeakHashMap<>();
    private @Nullable FutureGraph walk;
    private boolean ticking;
    private long lastTick = System.nanoTime();
    private int threadsAtLastTick;
    private String missingOption = "";
    private volatile boolean closed;

    Waiters(Tally tally) {
        this.tally = tally;
    }

    /** Notes that the current thread starts a call. */
    WatchedCall add(AsyncCall call) {
        Thread thread = Thread.currentThread();
        Waiter owner = Objects.requireNonNullElseGet(tally.callOf(thread).worksFor, () -> tally.waiterOf(thread));
        watch(owner);
        WatchedCall added = new WatchedCall(tally, call, owner);
        owner.pending.add(added);
        return added;
    }

    /** Tells the waits that a call leads to of its end. It returns its owner's if that only suspects the call. */
    @Nullable
    FutureWait beforeCompletion(WatchedCall ended, boolean maySuspect) {
        FutureGraph graph = new FutureGraph(List.of(ended), shortcuts);
        Set<FutureWait> waits = new HashSet<>();
        graph.walk(STEPS_PER_COMPLETION, toWaits((wait, _) -> waits.add(wait)));
        waits.forEach(wait -> wait.addReason(ended));
        if (!maySuspect || graph.missingOption().isEmpty()) {
            return null;
        }
        noteMissingOption(graph);
        FutureWait own = ended.owner.look();
        return own != null && own.addSuspect(ended) ? own : null;
    }

    /** Adds the waits that are over to the totals, and returns those of the others that are for a call. */
    List<Call> unfinished() {
        return watched.stream().flatMap(waiter -> waiter.unfinished().stream()).toList();
    }

    /** The JVM's option for want of which it could not follow the program's futures, or empty. */
    String missingOption() {
        if (!FutureGraph.isReadable() && pendingCalls().stream().anyMatch(WatchedCall::hasDependents)) {
            noteMissingOption(new FutureGraph(List.of(), shortcuts));
        }
        return missingOption;
    }

    /** Returns whether it has ended a walk. It may clear the interrupt of the calling thread. */
    boolean tick() {
        boolean walked = walkOn();
        try {
            watched.forEach(waiter -> waiter.tick(walked));
        } finally {
            watched.removeIf(waiter -> !waiter.isWatched());
        }
        countThreads();
        lastTick = System.nanoTime();
        return walked;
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

    private boolean walkOn() {
        if (!FutureGraph.isReadable()) {
            return true;
        }
        FutureGraph current = walk == null ? new FutureGraph(pendingCalls(), shortcuts) : walk;
        boolean over = current.walk(STEPS_PER_TICK, toWaits((wait, source) -> {
            if (source.owner.pending.contains(source)) {
                wait.await(source);
            }
        }));
        noteMissingOption(current);
        walk = over ? null : current;
        return over;
    }

    private void noteMissingOption(FutureGraph graph) {
        graph.missingOption().ifPresent(option -> missingOption = option);
    }

    private FutureGraph.Finding toWaits(BiConsumer<FutureWait, WatchedCall> found) {
        return (source, thread, blocker) -> {
            Waiter waiter = tally.waiterOf(thread);
            watch(waiter);
            waiter.waitOn(blocker).ifPresent(wait -> found.accept(wait, source));
        };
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
        for (int looks = 0; ; ) {
            Threads.park(TICK_NANOS + looks * TICK_NANOS / LOOKS_PER_TICK);
            synchronized (tally) {
                if (closed || watched.isEmpty()) {
                    ticking = false;
                    walk = null;
                    return;
                }
                tick();
                looks = watched.size();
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
