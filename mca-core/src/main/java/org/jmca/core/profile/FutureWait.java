package org.jmca.core.profile;

import java.util.concurrent.ForkJoinPool;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * One wait of a thread's for some future. The JDK does not tell for which. So the async calls that end during the wait
 * are taken for its reasons, unless the thread is then seen to stay, and it counts while those were pending.
 */
final class FutureWait {
    /** A stage on another thread may lie between a call's end and the release. */
    private static final long HAND_OVER_NANOS = 2_000_000;

    private final Tally tally;
    private final Object blocker;
    private final long start;
    private final @Nullable WatchedCall stageOf;
    private final Call call;

    /** Null until it has a reason. */
    private @Nullable Stratum stratum;

    private @Nullable Place place;
    private long others;
    private long lastEnd;
    private long longest;
    private int completing;
    private long completedAt;
    private boolean stayed;

    /** With {@code stageOf}, the future is known to be derived from that call's. */
    FutureWait(Tally tally, Thread thread, Object blocker, long start, @Nullable WatchedCall stageOf) {
        this.tally = tally;
        this.blocker = blocker;
        this.start = start;
        this.stageOf = stageOf;
        this.call = Call.ofWait(tally, thread, start);
    }

    boolean isOn(@Nullable Object currentBlocker) {
        return blocker.equals(currentBlocker);
    }

    /** Notes that a call's future is about to complete. */
    void beginCompletion(WatchedCall reason) {
        completing++;
        stayed = false;
        addReason(reason, System.nanoTime());
    }

    /** Notes that its callbacks have run, and so have released the thread if it waited for them. */
    void endCompletion() {
        completing--;
        completedAt = System.nanoTime();
    }

    /** For the ticker alone. */
    void tick() {
        findPlace();
        if (stratum != null && completing == 0 && System.nanoTime() - completedAt > HAND_OVER_NANOS) {
            boolean _ = Thread.interrupted(); // Else isReleasable would pass it on to the waiting thread.
            stayed |= blocker instanceof ForkJoinPool.ManagedBlocker waiting && !waiting.isReleasable();
        }
    }

    Call asUnfinished(WatchedCall reason) {
        return Call.ofWait(tally, call.thread, Math.max(start, reason.start)).waitsFor(reason.call);
    }

    /** Adds the wait to the totals if it counts. The thread's wake-up belongs to it. */
    void end(long resumed) {
        if (stageOf != null && !stageOf.hasEnded && stratum == null) {
            addReason(stageOf, resumed); // It has run out of time.
        }
        if (stratum != null && (stageOf != null || !stayed) && !tally.waiters.isClosed()) {
            long end = resumed - lastEnd < Waiters.TICK_NANOS ? Math.max(resumed, lastEnd) : lastEnd;
            tally.addWait(call, end, stratum, place, others);
        }
    }

    /** The wait is put down to the call that was pending for the longest part of it. */
    private void addReason(WatchedCall reason, long end) {
        long from = Math.max(start, reason.start);
        call.start = stratum == null ? from : Math.min(call.start, from);
        call.leaveOut(stratum == null || from == call.start ? 0 : call.leftOut() + Math.max(0, from - lastEnd));
        lastEnd = end;
        if (end - from >= longest) {
            longest = end - from;
            call.waitsFor(reason.call);
        } else {
            call.moves(Call.ofWait(tally, call.thread, from).waitsFor(reason.call).bytes);
        }
        if (stratum == null || stratum.activity != call.activity) {
            stratum = tally.stratumOf(call);
            others = stratum.draw(call, end);
            if (others != Stratum.SKIP) {
                findPlace();
            }
        }
    }

    /** Reads the thread's stack, which is of use only if the thread is in this wait all along. */
    private void findPlace() {
        if (place == null && goesOn()) {
            Place found = tally.placeOf(call.thread);
            place = goesOn() ? found : null;
        }
    }

    private boolean goesOn() {
        return isOn(Threads.futureBlockerOf(call.thread));
    }
}
