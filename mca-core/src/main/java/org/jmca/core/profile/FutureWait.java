package org.jmca.core.profile;

import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * One wait of a thread's for some future. An async call is a reason for it if the {@link FutureGraph} leads from the
 * one to the other. Where the JVM hides the way, the thread's own calls are suspects, and count unless it stays after
 * the last one's end.
 */
final class FutureWait {
    /** A short stage on another thread may lie between a suspect's end and the release. */
    private static final long HAND_OVER_NANOS = 2_000_000;

    private final Tally tally;
    private final Thread thread;
    private final Object blocker;
    private final long start;

    private @Nullable Reasons reasons;
    private @Nullable Place place;

    /** A pending call that the ticks' walk has found to lead here, and whether the current walk has. */
    private @Nullable WatchedCall awaited;

    private boolean reached;

    /** Whether the graph has ever led here. Suspects then have no say. */
    private boolean certain;

    private int suspectsCompleting;
    private long suspectCompletedAt;
    private boolean stayed;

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
        return awaited != null || reasons != null;
    }

    Optional<WatchedCall> awaited() {
        return Optional.ofNullable(awaited);
    }

    /** Notes that a pending call leads to this wait. */
    void await(WatchedCall pending) {
        findPlace();
        awaited = pending;
        reached = true;
        certain = true;
    }

    /** Notes that the ticks' walk is over. */
    void afterWalk() {
        if (!reached) {
            giveUpAwaited(System.nanoTime());
        }
        reached = false;
    }

    /** Notes that a call which leads to this wait is about to complete its future. */
    void addReason(WatchedCall ended) {
        certain = true;
        add(ended);
    }

    /** Does {@link #addReason} for a call that only may. If it returns true, {@link #afterCallbacks} must follow. */
    boolean addSuspect(WatchedCall ended) {
        if (certain) {
            return false;
        }
        add(ended);
        stayed = false;
        suspectsCompleting++;
        return true;
    }

    void afterCallbacks() {
        suspectsCompleting--;
        suspectCompletedAt = System.nanoTime();
    }

    /** It clears the interrupt of the calling thread. */
    void checkSuspects() {
        boolean suspecting = !certain && reasons != null && suspectsCompleting == 0;
        if (suspecting && System.nanoTime() - suspectCompletedAt > HAND_OVER_NANOS) {
            boolean _ = Thread.interrupted(); // Else isReleasable would pass it on to the waiting thread.
            stayed |= blocker instanceof ForkJoinPool.ManagedBlocker waiting && !waiting.isReleasable();
        }
    }

    Call asUnfinished(WatchedCall pending) {
        return with(pending, start, System.nanoTime()).asCall(tally, thread, pending.call);
    }

    /**
     * Adds the wait to the totals if it was for any call, and returns the time up to which it counts. One that was
     * found only as it ended has no line, and is left out.
     */
    long end(long resumed) {
        giveUpAwaited(resumed);
        if (reasons == null || place == null || (stayed && !certain) || tally.waiters.isClosed()) {
            return start;
        }
        boolean onlyWokeUp = resumed - reasons.until() < Waiters.TICK_NANOS;
        long end = onlyWokeUp ? Math.max(resumed, reasons.until()) : reasons.until();
        tally.addWait(reasons.asCall(tally, thread, reasons.longest()), end, place);
        return end;
    }

    /**
     * Counts a call that the future no longer needs, as after a timeout. It does so from the last reason's end, or the
     * loser of an {@code anyOf} would get the blame.
     */
    private void giveUpAwaited(long now) {
        if (awaited != null) {
            reasons = with(awaited, reasons == null ? start : reasons.until(), now);
            awaited = null;
        }
    }

    private void add(WatchedCall ended) {
        findPlace();
        awaited = null;
        reasons = with(ended, start, System.nanoTime());
    }

    private Reasons with(WatchedCall reason, long earliest, long until) {
        long from = Math.max(earliest, reason.start);
        long latest = reasons == null ? from : Math.max(from, reasons.until());
        return Reasons.with(reasons, reason.call, from, Math.max(latest, until));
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
