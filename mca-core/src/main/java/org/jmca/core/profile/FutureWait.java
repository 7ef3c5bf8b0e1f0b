package org.jmca.core.profile;

import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/** One wait of a thread's for some future. It counts once an async call is found to be its reason. */
final class FutureWait {
    private static final long SLOWEST_WAKE_UP_NANOS = 50_000_000;

    private final Tally tally;
    private final Object blocker;
    private final boolean hasTimeLimit;
    private final Call call;

    /** Null until it counts. */
    private @Nullable Stratum stratum;

    private @Nullable Place place;
    private long others;
    private long end;

    FutureWait(Tally tally, Thread thread, Object blocker, long start) {
        this.tally = tally;
        this.blocker = blocker;
        this.hasTimeLimit = thread.getState() == Thread.State.TIMED_WAITING;
        this.call = Call.ofWait(tally, thread, start);
    }

    boolean isOn(@Nullable Object currentBlocker) {
        return blocker.equals(currentBlocker);
    }

    boolean mayHaveTimedOut(long resumed, long deadline) {
        boolean wasReleased = stratum != null && resumed - end < SLOWEST_WAKE_UP_NANOS;
        return !wasReleased && (hasTimeLimit || (deadline - call.start > 0 && System.nanoTime() - deadline >= 0));
    }

    /** Counts the wait up to that time. Of several reasons, the last is the one that it waited for. */
    void lastsUntil(long time, AsyncCall reason) {
        end = time;
        call.waitsFor(reason);
        if (stratum == null || stratum.activity != call.activity) {
            stratum = tally.stratumOf(call);
            others = stratum.draw(call, end);
            if (others != Stratum.SKIP) {
                findPlace();
            }
        }
    }

    /** Reads the thread's stack, which is of use only if the thread is in this wait all along. */
    void findPlace() {
        if (place == null && goesOn()) {
            Place found = tally.placeOf(call.thread);
            place = goesOn() ? found : null;
        }
    }

    Call asUnfinished(AsyncCall reason) {
        return Call.ofWait(tally, call.thread, call.start).waitsFor(reason);
    }

    /** Adds the wait to the totals. The thread's wake-up belongs to it, but a longer stay was for something else. */
    void record(long resumed) {
        if (stratum != null) {
            long until = resumed - end < Waiters.TICK_NANOS ? resumed : end;
            tally.addWait(call, until, stratum, place, others);
        }
    }

    private boolean goesOn() {
        return isOn(Threads.futureBlockerOf(call.thread));
    }
}
