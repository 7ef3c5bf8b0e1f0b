package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads that may wait for a PE's async calls: while any is pending, all that have made a call, and those to which
 * the {@link FutureGraph} leads. The {@link Lookout} has them looked at each tick, so that a sleep before a wait is
 * not taken for a part of it, and so that a wait which no call ends is found too. The tally's monitor guards this.
 */
final class Waiters {
    /** The ticks' walk goes on where it stopped. */
    private static final int STEPS_PER_TICK = 500;

    /** Enough for an allOf of a million. With no limit, the ends of a long chain's calls would take quadratic time. */
    private static final int STEPS_PER_COMPLETION = 64;

    /** So many threads' states can be read after each call's end in the time that a look at a few takes. */
    private static final int MOST_STATES_READ = 1_000;

    final Votes votes = new Votes();

    private final Tally tally;
    private final List<Waiter> watched = new ArrayList<>();
    private final Map<Object, Object> shortcuts = new WeakHashMap<>();
    private @Nullable FutureGraph walk;
    private int pendingCount;
    private long lastLook = System.nanoTime();

    /** The last call that has ended since then. */
    private @Nullable WatchedCall lastEnded;

    /** A class whose fields a walk needed and could not read. */
    private @Nullable Class<?> hidden;

    Waiters(Tally tally) {
        this.tally = tally;
    }

    /** Notes that the current thread starts a call. */
    WatchedCall add(AsyncCall call) {
        Thread thread = Thread.currentThread();
        Waiter worksFor = tally.callOf(thread).worksFor;
        Waiter owner = Objects.requireNonNullElseGet(worksFor, () -> tally.waiterOf(thread));
        if (watched.isEmpty()) {
            lastLook = System.nanoTime();
            tally.lookout.wake();
        }
        watch(owner);
        WatchedCall added = new WatchedCall(tally, call, owner, worksFor != null);
        owner.pending.add(added);
        pendingCount++;
        return added;
    }

    /** It may be repeated. */
    void remove(WatchedCall call) {
        pendingCount -= call.owner.pending.remove(call) ? 1 : 0;
    }

    /** Tells the waits that a call may lead to of its end. */
    void beforeCompletion(WatchedCall ended) {
        FutureGraph graph = new FutureGraph(List.of(ended), shortcuts);
        Set<FutureWait> waits = new HashSet<>();
        graph.walk(STEPS_PER_COMPLETION, toWaits((wait, _) -> waits.add(wait)));
        noteHidden(graph);
        if (waits.isEmpty()) {
            tally.lookout.beforeCompletion();
        }
        ended.end = System.nanoTime();
        lastEnded = ended;
        waits.forEach(wait -> wait.addReason(ended));
    }

    /** Finds the waits that a call's callbacks have just ended. */
    void afterCompletion() {
        if (watched.size() <= MOST_STATES_READ) {
            watched.forEach(Waiter::lookIfWoken);
        }
    }

    @Nullable
    WatchedCall lastEnded() {
        return lastEnded;
    }

    /** Adds the waits that are over to the totals, and returns those of the others that are for a call. */
    List<Call> unfinished() {
        return watched.stream().flatMap(waiter -> waiter.unfinished().stream()).toList();
    }

    /** The JVM's option for want of which it could not follow the program's futures, or empty. */
    String missingOption() {
        return hidden == null ? "" : FutureGraph.optionToOpen(hidden);
    }

    boolean watchesAny() {
        return !watched.isEmpty();
    }

    /** Returns whether it has ended a walk. */
    boolean tick() {
        if (watched.isEmpty()) {
            walk = null;
            return true;
        }
        watchCallers();
        boolean walked = walkOn();
        try {
            watched.forEach(waiter -> waiter.tick(walked, pendingCount > 0));
        } finally {
            watched.removeIf(waiter -> !waiter.isWatched());
        }
        return walked;
    }

    void lookAtAll() {
        watchCallers();
        watched.forEach(Waiter::look);
    }

    /** Whether one was blocked at the last look, while a call is pending. */
    boolean anyIsBlocked() {
        return pendingCount > 0 && watched.stream().anyMatch(waiter -> waiter.currentWait() != null);
    }

    List<FutureWait> needingCheck() {
        List<FutureWait> waits = new ArrayList<>();
        for (Waiter waiter : watched) {
            FutureWait wait = waiter.currentWait();
            if (wait != null && wait.needsCheck()) {
                waits.add(wait);
            }
        }
        return waits;
    }

    /**
     * Ends a look, which has found the PE doing that. A wait on a latch or a queue does not count while an executor has
     * a task or a caller is in a call or waits for a future, since it is then more likely a wait for one of those.
     */
    void noteLook(Work work) {
        long now = System.nanoTime();
        boolean latchesCount =
                work.compareTo(Work.PAUSE) <= 0 && tally.calls().stream().allMatch(Waiters::isOnLatchOrPauses);
        Company company = work == Work.SURE ? Company.UNSEEN : company(work);
        boolean anyCounts = false;
        for (Waiter waiter : watched) {
            FutureWait wait = waiter.currentWait();
            if (wait != null) {
                boolean counts = latchesCount || (work != Work.SURE && wait.isForFuture());
                if (pendingCount == 0) {
                    wait.standstill.interrupt();
                } else {
                    wait.noteLook(company, counts, lastLook, now);
                }
                anyCounts |= counts;
            }
        }
        if (anyCounts) {
            tally.timeline.addStandstill(lastLook - tally.origin, now - tally.origin);
        }
        lastEnded = null;
        lastLook = now;
    }

    /** Only timed waits need to know of owners, and finding those is slow. */
    private Company company(Work work) {
        boolean anyTimed =
                watched.stream().map(Waiter::currentWait).anyMatch(wait -> wait != null && wait.untraced.timed);
        return new Company(
                work == Work.NONE,
                tally.calls().stream().anyMatch(Waiters::pauses),
                anyTimed && watched.stream().anyMatch(Waiter::awaitsOwnCall));
    }

    private static boolean isOnLatchOrPauses(Call caller) {
        FutureWait wait = caller.currentWait();
        return wait == null ? !caller.runsApplication() || pauses(caller) : !wait.isForFuture();
    }

    /** Given that it does not compute. One that has blocked since it was looked at does not pause. */
    private static boolean pauses(Call caller) {
        return caller.currentWait() == null
                && !caller.inProgress
                && caller.runsApplication()
                && !Blockers.isBlocked(caller.thread)
                && ThreadUsage.stateOf(caller.thread) != Thread.State.BLOCKED;
    }

    private boolean walkOn() {
        FutureGraph current = walk == null ? new FutureGraph(pendingCalls(), shortcuts) : walk;
        boolean over = current.walk(STEPS_PER_TICK, toWaits((wait, source) -> {
            if (source.owner.pending.contains(source)) {
                wait.await(source);
            }
        }));
        noteHidden(current);
        walk = over ? null : current;
        return over;
    }

    private void noteHidden(FutureGraph graph) {
        if (graph.hidden() != null) {
            hidden = graph.hidden();
        }
    }

    private List<WatchedCall> pendingCalls() {
        return watched.stream().flatMap(waiter -> waiter.pending.stream()).toList();
    }

    private FutureGraph.Finding toWaits(BiConsumer<FutureWait, WatchedCall> found) {
        return (source, thread, blocker) -> {
            Waiter waiter = tally.waiterOf(thread);
            watch(waiter);
            waiter.waitOn(blocker).ifPresent(wait -> found.accept(wait, source));
        };
    }

    private void watchCallers() {
        if (pendingCount > 0) {
            for (Call caller : tally.calls()) {
                if (caller.runsApplication()) {
                    watch(tally.waiterOf(caller.thread));
                }
            }
        }
    }

    private void watch(Waiter waiter) {
        if (!waiter.isWatched()) {
            watched.add(waiter);
            waiter.watchSince(lastLook);
        }
    }
}
