package org.jmca.core.profile;

import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * One wait of a thread's for some future. An async call is a reason for it if the {@link FutureGraph} leads from the one to
 * the other. A callback may also complete a future by hand, which no graph shows. So the thread's own calls are suspects,
 * and count if the last one's callbacks release it.
 */
final class FutureWait {
    /** Without the graph, a short stage on another thread may lie between a suspect's end and the release. */
    private static final long HAND_OVER_NANOS = 2_000_000;

    private final Tally tally;
    private final Thread thread;
    private final Object blocker;
    private final long start;

    private @Nullable Reasons reasons;
    private @Nullable Reasons withSuspects;
    private boolean suspected;
    private int completing;
    private long completedAt;

    /** A pending call that led to this wait at the last tick. */
    private @Nullable WatchedCall awaited;

    private @Nullable Place place;

    FutureWait(Tally tally, Thread thread, Object blocker, long start) {
        this.tally = tally;
        this.thread = thread;
        this.blocker = blocker;
        this.start = start;
    }

    boolean isOn(@Nullable Object currentBlocker) {
        return blocker.equals(currentBlocker);
    }

    /** Whether its end may add anything to the totals. */
    boolean hasCalls() {
        return awaited != null || reasons != null || suspected;
    }

    Optional<WatchedCall> awaited() {
        return Optional.ofNullable(awaited);
    }

    /** Notes that a call which leads to this wait is about to complete its future. */
    void addReason(WatchedCall ended) {
        findPlace();
        awaited = null;
        suspected = false;
        add(ended, System.nanoTime());
    }

    /** Notes that another call of the thread's is about to. If it returns true, {@link #afterCallbacks} must follow. */
    boolean addSuspect(WatchedCall ended) {
        if (FutureGraph.isReleased(blocker)) {
            return false;
        }
        findPlace();
        withSuspects = with(withSuspects, ended, System.nanoTime());
        suspected = true;
        completing++;
        return true;
    }

    void afterCallbacks() {
        completedAt = System.nanoTime();
        if (--completing == 0 && FutureGraph.isReadable() && !FutureGraph.isReleased(blocker)) {
            suspected = false;
        }
    }

    /** Notes which pending call leads to it now. It may clear the interrupt of the calling thread. */
    void tick(@Nullable WatchedCall pending) {
        long now = System.nanoTime();
        if (pending == null) {
            giveUpAwaited(now);
        } else {
            awaited = pending;
            findPlace();
        }
        if (suspected && completing == 0 && !FutureGraph.isReadable() && now - completedAt > HAND_OVER_NANOS) {
            boolean _ = Thread.interrupted(); // Else isReleasable would pass it on to the waiting thread.
            suspected = blocker instanceof ForkJoinPool.ManagedBlocker waiting && waiting.isReleasable();
        }
    }

    Call asUnfinished(WatchedCall pending) {
        return with(reasons, pending, System.nanoTime()).asCall(tally, thread);
    }

    /** Adds the wait to the totals if it was for any call, and returns the time up to which it counts. */
    long end(long resumed) {
        giveUpAwaited(resumed);
        Reasons counted = suspected ? withSuspects : reasons;
        if (counted == null || tally.waiters.isClosed()) {
            return start;
        }
        boolean onlyWokeUp = resumed - counted.until() < Waiters.TICK_NANOS;
        long end = onlyWokeUp ? Math.max(resumed, counted.until()) : counted.until();
        tally.addWait(counted.asCall(tally, thread), end, place);
        return end;
    }

    /**
     * Counts a call that the future no longer needs, as after a timeout. If another call has only just ended, that one has
     * won an {@code anyOf}, and the tick came while it did.
     */
    private void giveUpAwaited(long now) {
        if (awaited != null && (reasons == null || now - reasons.until() > Waiters.TICK_NANOS)) {
            add(awaited, now);
        }
        awaited = null;
    }

    private void add(WatchedCall reason, long until) {
        reasons = with(reasons, reason, until);
        withSuspects = with(withSuspects, reason, until);
    }

    private Reasons with(@Nullable Reasons before, WatchedCall reason, long until) {
        long from = Math.max(start, reason.start);
        long latest = before == null ? from : Math.max(from, before.until());
        return Reasons.with(before, reason.call, from, Math.max(latest, until));
    }

    /** Reads the thread's stack, which is of use only if the thread is in this wait all along. */
    private void findPlace() {
        if (place == null && goesOn()) {
            Place found = tally.placeOf(thread);
            place = goesOn() ? found : null;
        }
    }

    private boolean goesOn() {
        return isOn(Threads.futureBlockerOf(thread));
    }
}
