package org.jmca.core.profile;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Finds one thread's waits for futures, such as {@code allOf(a, b).join()}. Those run none of the library's code, so
 * others look at the thread: whoever completes an async call, and the ticks of {@link Waiters}. The processor time that
 * it has used between two looks tells when it stopped or went on. The tally's monitor guards this.
 */
final class Waiter {
    final Call own;

    /** The thread's own async calls, oldest first. */
    final SequencedSet<WatchedCall> pending = new LinkedHashSet<>();

    /** Whether the ticks look at it. */
    volatile boolean watched;

    /** The call from whose future the one that the thread joins is derived, if it is known to be. */
    @Nullable
    WatchedCall joinedStage;

    private final Tally tally;
    private volatile @Nullable FutureWait wait;
    private long lookedAt;
    private long cpuAtLook;

    Waiter(Tally tally, Call own) {
        this.tally = tally;
        this.own = own;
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

    /** Whether it waited for a future at the last look, perhaps for one of its own calls. */
    boolean waitsWithCalls() {
        return wait != null && !pending.isEmpty();
    }

    /** The newest, since an old one is more likely a listener that stays for the whole job. */
    Optional<WatchedCall> awaited() {
        return pending.reversed().stream()
                .filter(each -> each.call.hasDependents())
                .findFirst();
    }

    /** Ends the wait that the thread has left, and returns the one that it is in. */
    @Nullable
    FutureWait look() {
        Object blocker = own.inProgress ? null : Threads.futureBlockerOf(own.thread);
        long cpu = CpuTime.of(own.thread);
        long now = System.nanoTime();
        boolean hasClock = cpu != CpuTime.UNKNOWN && cpuAtLook != CpuTime.UNKNOWN;
        long ran = hasClock ? Math.clamp(cpu - cpuAtLook, 0, Math.max(0, now - lookedAt)) : 0;
        long stopped = watched ? lookedAt + ran : now;
        FutureWait current = wait;
        if (current != null && !current.isOn(blocker)) {
            wait = null;
            long resumed = hasClock && blocker == null ? now - ran : lookedAt;
            stopped = Math.max(stopped, current.end(resumed, this::awaited));
        }
        if (wait == null && blocker != null) {
            wait = new FutureWait(tally, own.thread, blocker, stopped, joinedStage);
        }
        lookedAt = now;
        cpuAtLook = cpu;
        return wait;
    }
}
