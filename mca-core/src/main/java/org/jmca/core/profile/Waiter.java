package org.jmca.core.profile;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Times one thread's waits for futures, such as {@code allOf(a, b).join()}. Those run none of the library's code, so
 * others look at the thread: whoever completes an async call, and the {@link Lookout}. The processor time that it has
 * used between two looks tells when it stopped or went on. Where that is unknown, it is taken to be half way. The
 * tally's monitor guards this.
 */
final class Waiter {
    /** A thread is watched this long after its last call or wait, so that its next wait's start is known too. */
    private static final int IDLE_TICKS = 100;

    final Call own;

    /** The thread's own async calls, oldest first. */
    final SequencedSet<WatchedCall> pending = new LinkedHashSet<>();

    private final Tally tally;
    private final Blockers blockers;
    private volatile boolean watched;
    private volatile @Nullable FutureWait wait;
    private int idleTicks;
    private long lookedAt;
    private long cpuAtLook;

    Waiter(Tally tally, Call own) {
        this.tally = tally;
        this.own = own;
        this.blockers = new Blockers(own.thread, tally.lookout);
    }

    /** On the thread itself. It keeps a wait from reaching into the call. */
    void beforeCall() {
        if (wait != null) {
            synchronized (tally) {
                look();
            }
        }
    }

    /** On the thread itself. It keeps the next wait from reaching back into the call. */
    void afterCall() {
        if (watched) {
            synchronized (tally) {
                look();
            }
        }
    }

    boolean isWatched() {
        return watched;
    }

    /** Begins to watch a thread that was in no wait for a call at that time. */
    void watchSince(long lastTick) {
        lookedAt = lastTick;
        cpuAtLook = ThreadUsage.UNKNOWN;
        idleTicks = 0;
        watched = true;
        look();
    }

    /** With {@code walked}, the walk from all pending calls is over. */
    void tick(boolean walked, boolean anyCallPending) {
        FutureWait current = look();
        if (current != null && walked) {
            current.afterWalk();
        }
        boolean alive = own.thread.isAlive();
        boolean busy = !pending.isEmpty() || (alive && anyCallPending) || (current != null && current.mayCount());
        idleTicks = busy ? 0 : idleTicks + 1;
        if (!busy && (idleTicks > IDLE_TICKS || !alive)) {
            watched = false;
            wait = null;
        }
    }

    /** As of the last look. */
    @Nullable
    FutureWait currentWait() {
        return wait;
    }

    /** The wait that it is in, if that is for a pending call. */
    Optional<Call> unfinished() {
        FutureWait current = look();
        return current == null ? Optional.empty() : current.asUnfinished(likelyAwaited());
    }

    /** Whether it expects a callback and is blocked, and not just until another thread is done. */
    boolean awaitsOwnCall() {
        FutureWait current = wait;
        return current != null && likelyAwaited() != null && !current.isForThreads();
    }

    /** Empty if it has yet to park on that blocker, or has left it. */
    Optional<FutureWait> waitOn(Object blocker) {
        FutureWait known = wait;
        return Optional.ofNullable(known != null && known.isOn(blocker) ? known : look())
                .filter(current -> current.isOn(blocker));
    }

    /** Ends a virtual thread's wait on a queue, which no later look could tell from its next one. */
    void lookIfWoken() {
        FutureWait current = wait;
        if (current != null && current.isWoken()) {
            look();
        }
    }

    /** Ends the wait that the thread has left, and returns the one that it is in. */
    @Nullable
    FutureWait look() {
        Object blocker = own.inProgress ? null : blockers.current();
        long cpu = ThreadUsage.cpuNanos(own.thread);
        long now = System.nanoTime();
        long elapsed = Math.max(0, now - lookedAt);
        boolean hasClock = cpu != ThreadUsage.UNKNOWN && cpuAtLook != ThreadUsage.UNKNOWN;
        long ran = hasClock ? Math.clamp(cpu - cpuAtLook, 0, elapsed) : elapsed / 2;
        long stopped = lookedAt + ran;
        FutureWait current = wait;
        if (current != null) {
            current.standstill.noteEnded(tally.waiters.lastEnded());
        }
        if (current != null && (!current.isOn(blocker) || isInNextWait(current, hasClock, ran))) {
            wait = null;
            long resumed = blocker == null ? now - ran : lookedAt;
            stopped = Math.max(stopped, current.end(resumed, this::likelyAwaited));
        } else if (current != null && hasClock && ran > 0) {
            current.untraced.noteRun();
        }
        if (wait == null && blocker != null) {
            wait = new FutureWait(tally, own.thread, blockers, blocker, stopped);
        }
        lookedAt = now;
        cpuAtLook = cpu;
        return wait;
    }

    /**
     * A queue's waits all have one blocker, and the thread may have run between two looks. Its clock alone does not
     * tell, since a signal makes it run too.
     */
    private boolean isInNextWait(FutureWait last, boolean hasClock, long ran) {
        if (last.isForFuture()) {
            return false;
        }
        boolean afterCall = last.standstill.endedBy() != null;
        return hasClock
                ? ran > 0 && (afterCall || last.hasMoved())
                : afterCall && blockers.takeTurnToReadStack() && last.hasMoved();
    }

    /** The newest, since an old call is more likely a listener that stays for the whole job. */
    private @Nullable WatchedCall likelyAwaited() {
        return pending.reversed().stream()
                .filter(each -> each.call.hasDependents())
                .findFirst()
                .orElse(null);
    }
}
