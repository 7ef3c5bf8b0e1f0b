package org.jmca.core.profile;

import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether a wait to which no future leads is for a call, from its {@link Standstill} and what the other threads
 * do. A parameter {@code likely} is the thread's own pending call with a callback, if it has one.
 */
final class UntracedWait {
    /** Whether it is on a latch, a queue or the like with a timeout. A future may always have one. */
    final boolean timed;

    private final Tally tally;
    private final Thread thread;
    private final Object blocker;
    private final boolean onFuture;
    private final Standstill standstill;
    private Company company = Company.UNSEEN;
    private boolean threadRan;

    UntracedWait(Tally tally, Thread thread, Object blocker, Standstill standstill) {
        this.tally = tally;
        this.thread = thread;
        this.blocker = blocker;
        this.standstill = standstill;
        this.onFuture = Threads.isFutureBlocker(blocker);
        this.timed = !onFuture && ThreadUsage.stateOf(thread) == Thread.State.TIMED_WAITING;
    }

    /** Notes that the thread has used processor time, and yet seems to be in the same wait. */
    void noteRun() {
        threadRan = true;
    }

    /** Notes whether the PE has stood still between two looks, while a call was pending. */
    void noteLook(Company seen, boolean stoodStill, long from, long now) {
        company = company.then(seen);
        if (stoodStill) {
            standstill.extend(from, now);
        } else {
            standstill.interrupt();
        }
    }

    boolean needsCheck() {
        return standstill.lasts() && (!standstill.isProven() || awaitsVerdictOnCall());
    }

    void noteCheck(boolean allAtRest) {
        standstill.noteCheck(allAtRest);
        if (allAtRest && awaitsVerdictOnCall()) {
            standstill.clearEndedBy();
        }
    }

    boolean countsUnfinished(Place place, long nanos, @Nullable WatchedCall likely) {
        boolean onlyCallCanEndIt = !timed && company.allBlocked() && standstill.takesMostOf(nanos);
        return onlyCallCanEndIt || (expectsCall(likely) && standstill.suggestsLateCall(place, nanos));
    }

    /** For a wait that has ended. It casts the wait's vote, so it is asked once. */
    boolean counts(Place place, long nanos, @Nullable WatchedCall likely) {
        boolean mayHaveTimedOut = onFuture || (timed && !Blockers.isOpenLatch(blocker));
        if (timed && mayHaveTimedOut && endedByChance(place)) {
            standstill.clearEndedBy();
        }
        WatchedCall last = standstill.endedBy();
        if (last != null && isOwn(last)) {
            last.wokeOwner |= !Standstill.isForThreads(place);
        } else if (last != null && company.callerPaused() && !last.startedInCallback) {
            standstill.beginAt(last.start); // Until then it may have waited for the call's owner to wake.
        }
        Votes.Evidence evidence = standstill.evidence(place, nanos, mayHaveTimedOut, expectsCall(likely));
        return tally.waiters.votes.add(place, evidence, standstill.nanos(), nanos);
    }

    Call asCall(@Nullable WatchedCall blamed, long end) {
        long from = standstill.since();
        long working = end - from - standstill.nanos();
        Call wait = blamed == null
                ? Call.ofWait(tally, thread, Activity.AWAIT, from, working)
                : Call.ofWait(tally, thread, blamed.call, from, working).moves(blamed.call.bytesReceived());
        wait.mayHideOthers = mayBeSeveral();
        wait.spread = working > Lookout.TICK_NANOS ? Timeline.Spread.IN_STANDSTILLS : Timeline.Spread.EVENLY;
        return wait;
    }

    /** Whether it has timed out as a call ended: its latch is shut, or the call was for another's wait. */
    private boolean endedByChance(Place place) {
        WatchedCall last = standstill.endedBy();
        return Blockers.isLatch(blocker)
                || (last != null && last.wokeOwner && !isOwn(last) && tally.waiters.votes.isAgainst(place));
    }

    private boolean isOwn(WatchedCall call) {
        return call.owner.own.thread.threadId() == thread.threadId();
    }

    /** A thread with no call of its own may consume another's, unless that one is busy or waits for them itself. */
    private boolean expectsCall(@Nullable WatchedCall likely) {
        return onFuture || likely != null || (!company.callerPaused() && !company.ownerWaited());
    }

    /**
     * A timeout or a sleeper may end it just after a call's end by chance. If the call had woken any thread, that would
     * show.
     */
    private boolean awaitsVerdictOnCall() {
        WatchedCall last = standstill.endedBy();
        return last != null && last.callbacksRan && (company.callerPaused() ? !onFuture : timed && !isOwn(last));
    }

    /** Whether the thread may have left it and begun another between two looks, with no trace. */
    private boolean mayBeSeveral() {
        if (!thread.isVirtual()) {
            return timed && threadRan;
        }
        return timed || (standstill.outlivedCall() && !onFuture && !Blockers.isLatch(blocker));
    }
}
