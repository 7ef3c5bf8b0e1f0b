package org.jmca.core.profile;

import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * One wait of a thread's for some future. The JDK does not tell for which. So the async calls that end during the wait
 * are taken for its reasons, unless the thread is then seen to stay, and it counts while those were pending. A wait that
 * no call ends has run out of time, or was for local work, which the process would have been busy with.
 */
final class FutureWait {
    /** A stage on another thread may lie between a call's end and the release. */
    private static final long HAND_OVER_NANOS = 2_000_000;

    /** The kernel adds a running thread's time to its process's only every few milliseconds. */
    private static final long SHORTEST_IDLING_NANOS = 20_000_000;

    private static final double IDLE_SHARE = 0.2;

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
    private long idleFrom;
    private long cpuAtIdleFrom = CpuTime.UNKNOWN;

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
        if (cpuAtIdleFrom == CpuTime.UNKNOWN) {
            idleFrom = System.nanoTime();
            cpuAtIdleFrom = CpuTime.ofProcess();
        }
        if (stratum != null && completing == 0 && System.nanoTime() - completedAt > HAND_OVER_NANOS) {
            boolean _ = Thread.interrupted(); // Else isReleasable would pass it on to the waiting thread.
            stayed |= blocker instanceof ForkJoinPool.ManagedBlocker waiting && !waiting.isReleasable();
        }
    }

    Call asUnfinished(WatchedCall reason) {
        return Call.ofWait(tally, call.thread, Math.max(start, reason.start)).waitsFor(reason.call);
    }

    /**
     * Adds the wait to the totals if it counts, and returns the time up to which it does.
     *
     * @param awaited gives a pending call that it may have been for
     */
    long end(long resumed, Supplier<Optional<WatchedCall>> awaited) {
        boolean counts = (stratum != null && !stayed) || addTimeout(resumed, awaited) || stageOf != null;
        if (!counts || stratum == null || tally.waiters.isClosed()) {
            return start;
        }
        boolean wokeUp = resumed - lastEnd < Waiters.TICK_NANOS;
        long end = wokeUp ? Math.max(resumed, lastEnd) : lastEnd;
        tally.addWait(call, end, stratum, place, others);
        return end;
    }

    /** Returns whether a wait that no call has ended seems to have run out of time, and if so counts it to its end. */
    private boolean addTimeout(long resumed, Supplier<Optional<WatchedCall>> awaited) {
        if (stageOf != null && !stageOf.hasEnded) {
            addReason(stageOf, resumed);
            return true;
        }
        Optional<WatchedCall> guess = wasIdle() ? awaited.get() : Optional.empty();
        guess.ifPresent(reason -> {
            addReason(reason, resumed);
            call.blameNobody();
        });
        return guess.isPresent();
    }

    private boolean wasIdle() {
        long length = System.nanoTime() - idleFrom;
        return cpuAtIdleFrom != CpuTime.UNKNOWN
                && length >= SHORTEST_IDLING_NANOS
                && CpuTime.ofProcess() - cpuAtIdleFrom < IDLE_SHARE * length;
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
