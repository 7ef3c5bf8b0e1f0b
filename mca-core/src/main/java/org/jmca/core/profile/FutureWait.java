package org.jmca.core.profile;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * One wait of a thread's for some future, or for a latch or a queue in its place. An async call is a reason for it if
 * the {@link FutureGraph} leads from the one to the other. Failing that, it is an {@link UntracedWait}.
 */
final class FutureWait {
    final UntracedWait untraced;
    final Standstill standstill = new Standstill();

    private final Tally tally;
    private final Thread thread;
    private final Blockers blockers;
    private final Object blocker;
    private final long start;

    private @Nullable Reasons reasons;
    private @Nullable List<StackTraceElement> stack;

    /** A pending call that the ticks' walk has found to lead here, and whether the current walk has. */
    private @Nullable WatchedCall awaited;

    private boolean reached;

    FutureWait(Tally tally, Thread thread, Blockers blockers, Object blocker, long start) {
        this.tally = tally;
        this.thread = thread;
        this.blockers = blockers;
        this.blocker = blocker;
        this.start = start;
        this.untraced = new UntracedWait(tally, thread, blocker, standstill);
    }

    /** A blocker may be the application's own object, whose {@code equals} must not run here. */
    @SuppressWarnings("ReferenceEquality")
    boolean isOn(@Nullable Object currentBlocker) {
        return blocker == currentBlocker;
    }

    boolean isForFuture() {
        return Threads.isFutureBlocker(blocker);
    }

    boolean isForThreads() {
        return blockedAt().filter(Standstill::isForThreads).isPresent();
    }

    /** Whether the thread is in it now, and not only as of the last look. */
    boolean lasts() {
        return isOn(blockers.current());
    }

    boolean isWoken() {
        return thread.isVirtual() && !isForFuture() && !blockers.isParked();
    }

    /** Whether the thread is at another line than it was. It reads the stack, which is slow. */
    boolean hasMoved() {
        return stack != null && !stack.equals(ThreadUsage.stackOf(thread));
    }

    /** Whether its end may add anything to the totals. */
    boolean mayCount() {
        return awaited != null || reasons != null || standstill.nanos() > 0;
    }

    /** Whether the last walk has led here from a pending call. */
    boolean awaitsCall() {
        return awaited != null;
    }

    /** Notes that a pending call leads to this wait. */
    void await(WatchedCall pending) {
        readStack();
        awaited = pending;
        reached = true;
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
        readStack();
        awaited = null;
        reasons = with(ended, start, ended.end);
    }

    void noteLook(Company seen, boolean stoodStill, long lastLook, long now) {
        readStack();
        untraced.noteLook(seen, stoodStill, Math.max(start, lastLook), now);
    }

    /** Whether it matters to know now if any thread is waking. */
    boolean needsCheck() {
        return awaited == null && untraced.needsCheck();
    }

    void noteCheck(boolean noneWakes) {
        untraced.noteCheck(noneWakes && lasts() && blockers.isParked());
    }

    /** @param likely the thread's own pending call, to blame if only its standstill makes it count */
    Optional<Call> asUnfinished(@Nullable WatchedCall likely) {
        long now = System.nanoTime();
        if (awaited != null) {
            return Optional.of(with(awaited, start, now).asCall(tally, thread, awaited.call));
        }
        return blockedAt()
                .filter(place -> untraced.countsUnfinished(place, now - start, likely))
                .map(_ -> untraced.asCall(likely, now));
    }

    /**
     * Adds the wait to the totals if it was for any call, and returns the time up to which it counts. One that was
     * found only as it ended has no line, and is left out.
     */
    long end(long resumed, Supplier<@Nullable WatchedCall> likely) {
        giveUpAwaited(resumed);
        standstill.end(resumed);
        if (stack == null || tally.isClosed()) {
            return start;
        }
        Optional<Place> place = reasons == null || outlasts(reasons) ? blockedAt() : Optional.empty();
        if (place.isPresent() && untraced.counts(place.get(), resumed - start, likely.get())) {
            long end = standstill.until();
            Call wait = untraced.asCall(standstill.endedBy(), end);
            wait.mayHideOthers |= tally.lookout.mayHaveMissedWaitAt(place.get());
            tally.addWait(wait, end, place.get());
            return end;
        }
        return reasons == null ? start : addToTotals(reasons, resumed, tally.places.find(stack.iterator()));
    }

    private long addToTotals(Reasons known, long resumed, Place place) {
        boolean onlyWokeUp = resumed - known.until() < Lookout.TICK_NANOS;
        long end = onlyWokeUp ? Math.max(resumed, known.until()) : known.until();
        tally.addWait(known.asCall(tally, thread, known.longest()), end, place);
        return end;
    }

    /** Whether it went on to wait for a call that is none of the reasons. */
    private boolean outlasts(Reasons known) {
        WatchedCall last = standstill.endedBy();
        return last != null && last.end > known.until() && standstill.nanos() > known.nanos() + Lookout.TICK_NANOS;
    }

    private Optional<Place> blockedAt() {
        return stack == null ? Optional.empty() : tally.places.findBlocked(stack);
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

    private Reasons with(WatchedCall reason, long earliest, long until) {
        long from = Math.max(earliest, reason.start);
        long latest = reasons == null ? from : Math.max(from, reasons.until());
        return Reasons.with(reasons, reason.call, from, Math.max(latest, until));
    }

    /** The stack is of use only if the thread is in this wait all along. */
    private void readStack() {
        if (stack == null && lasts()) {
            List<StackTraceElement> frames = ThreadUsage.stackOf(thread);
            stack = lasts() ? frames : null;
        }
    }
}
