package org.jmca.core.profile;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jmca.component.SetupException;
import org.jmca.core.os.Threads;

/**
 * Finds what no call can tell: which of a PE's threads wait for futures, and whether others work meanwhile. A thread of
 * its own looks at each tick. The tally's monitor guards this.
 */
final class Lookout {
    static final long TICK_NANOS = 1_000_000;

    /** For a PE with no async calls. */
    private static final long SLOW_TICK_NANOS = 20_000_000;

    /** The pause grows by a tick for each so many threads, which keeps the ticks to a small part of a core. */
    private static final int THREADS_PER_TICK = 200;

    /** Up to so many, a look is cheap enough for each call's end. */
    private static final int FEW_THREADS = 64;

    /** What takes longer with more threads is followed by so many times its length without a repeat. */
    private static final int REST_FACTOR = 4;

    /** It limits the rest after a look that was held up, as by a garbage collection. */
    private static final long MOST_REST_NANOS_PER_THREAD = 2_000;

    private final Tally tally;
    private final PlatformThreads platform = new PlatformThreads();
    private final Workers workers;
    private final Map<Place, Long> skippedLooksAtLastWait = new HashMap<>();
    private final Thread ticker =
            Threads.daemon("jmca-profile-waits", () -> Threads.retryWhileHeapIsFull(this::tickUntilClosed));
    private volatile boolean running;

    /** When a look last found a thread waiting, from the job's start. */
    private long sawWaitingAt;

    private long nextCheckAt = System.nanoTime();
    private long nextCompletionLookAt = nextCheckAt;
    private long skippedLooks;

    Lookout(Tally tally) {
        this.tally = tally;
        this.workers = new Workers(tally, platform);
        this.sawWaitingAt = tally.since;
    }

    /** @throws SetupException if the system has no room for a thread */
    void start() {
        running = true;
        Threads.start(ticker);
        workers.open();
    }

    /** Any thread may call it. */
    void close() {
        running = false;
        workers.close();
        wake();
    }

    /** Ends a slow tick's pause. */
    void wake() {
        LockSupport.unpark(ticker);
    }

    /** Finds the waits that are shorter than a tick, before a call's end releases them. */
    void beforeCompletion() {
        if (!running) {
            return;
        }
        long start = System.nanoTime();
        if (start - nextCompletionLookAt < 0) {
            skippedLooks++;
            return;
        }
        tally.waiters.lookAtAll();
        judge();
        nextCompletionLookAt = endOfRest(start, MOST_REST_NANOS_PER_THREAD * Math.max(0, threads() - FEW_THREADS));
    }

    /** Notes a wait at that line, and returns whether a call has ended with no look since the last one there. */
    boolean mayHaveMissedWaitAt(Place place) {
        Long before = skippedLooksAtLastWait.put(place, skippedLooks);
        return before != null && before < skippedLooks;
    }

    void tick() {
        tally.forgetEndedThreads();
        platform.forgetEnded();
        tally.waiters.tick();
        judge();
    }

    /** The time between two ticks. */
    long pauseNanos() {
        long tick = tally.waiters.watchesAny() ? TICK_NANOS : SLOW_TICK_NANOS;
        return tick + threads() * TICK_NANOS / THREADS_PER_TICK;
    }

    /** A platform thread that has made a call counts twice, since a look reads its clock too. */
    int threads() {
        return tally.calls().size() + platform.count();
    }

    private void judge() {
        Workers.Census census = workers.takeCensus();
        Work work = tally.waiters.anyIsBlocked() ? census.work() : Work.SURE;
        tally.waiters.noteLook(work);
        if (work != Work.SURE && System.nanoTime() - nextCheckAt >= 0) {
            checkStandstills(census);
        }
        Workers.Overlap overlap = work == Work.SURE ? census.overlap() : Workers.Overlap.ONLY_WAITING;
        if (overlap != Workers.Overlap.UNKNOWN) {
            long now = System.nanoTime() - tally.origin;
            if (overlap == Workers.Overlap.COMPUTING_BESIDE_WAITING) {
                tally.timeline.addComputing(sawWaitingAt, now);
            }
            sawWaitingAt = now;
        }
    }

    /** Asks Linux whether threads are waking. */
    private void checkStandstills(Workers.Census census) {
        List<FutureWait> waits = tally.waiters.needingCheck();
        if (waits.isEmpty()) {
            return;
        }
        long start = System.nanoTime();
        boolean noneWakes = !census.anyIsWaking();
        waits.forEach(wait -> wait.noteCheck(noneWakes));
        nextCheckAt = endOfRest(start, Standstill.WAKE_UP_NANOS * Math.ceilDiv(threads(), FEW_THREADS));
    }

    private static long endOfRest(long workStart, long longestRest) {
        long now = System.nanoTime();
        return now + Math.min(REST_FACTOR * (now - workStart), longestRest);
    }

    private void tickUntilClosed() {
        for (long pause = SLOW_TICK_NANOS; ; ) {
            Threads.park(pause);
            if (!running) {
                return;
            }
            synchronized (tally) {
                tick();
                pause = pauseNanos();
            }
        }
    }
}
