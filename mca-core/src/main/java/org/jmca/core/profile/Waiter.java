package org.jmca.core.profile;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Times one thread's waits for futures, such as {@code allOf(a, b).join()}. Those run none of the library's code, so
 * others look at the thread: whoever completes an async call, and the ticks of {@link Waiters}. The processor time that
 * it has used between two looks tells when it stopped or went on. Where that is unknown, it is taken to be half way.
 * The tally's monitor guards this.
 */
final class Waiter {
    /** A thread is watched this long after its last call or wait, so that its next wait's start is known too. */
    private static final int IDLE_TICKS = 100;

    final Call own;

    /** The thread's own async calls, oldest first. */
    final SequencedSet<WatchedCall> pending = new LinkedHashSet<>();

    private final Tally tally;
    private volatile boolean watched;
    private volatile @Nullable FutureWait wait;
    private int idleTicks;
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

    boolean isWatched() {
        return watched;
    }

    /** Begins to watch a thread that was in no wait for a call at that time. */
    void watchSince(long lastTick) {
        lookedAt = lastTick;
        cpuAtLook = CpuTime.UNKNOWN;
        idleTicks = 0;
        watched = true;
        look();
    }

    /** With {@code walked}, the walk from all pending calls is over. */
    void tick(boolean walked) {
        FutureWait current = look();
        if (current != null) {
            current.checkSuspects();
            if (walked) {
                current.afterWalk();
            }
        }
        boolean busy = !pending.isEmpty() || (current != null && current.hasCalls());
        idleTicks = busy ? 0 : idleTicks + 1;
        if (!busy && (idleTicks > IDLE_TICKS || !own.thread.isAlive())) {
            watched = false;
            wait = null;
        }
    }

    /** As of the last tick. */
    boolean waitsForCall() {
        FutureWait current = wait;
        return current != null && (FutureGraph.isReadable() ? current.awaited().isPresent() : !pending.isEmpty());
    }

    /** The wait that it is in, if that is for a pending call. */
    Optional<Call> unfinished() {
        FutureWait current = look();
        if (current == null) {
            return Optional.empty();
        }
        // An old call is more likely a listener that stays for the whole job.
        Optional<WatchedCall> awaited = FutureGraph.isReadable()
                ? current.awaited()
                : pending.reversed().stream().filter(WatchedCall::hasDependents).findFirst();
        return awaited.map(current::asUnfinished);
    }

    /** Empty if it has yet to park on that blocker, or has left it. */
    Optional<FutureWait> waitOn(Object blocker) {
        FutureWait known = wait;
        return Optional.ofNullable(known != null && known.isOn(blocker) ? known : look())
                .filter(current -> current.isOn(blocker));
    }

    /** Ends the wait that the thread has left, and returns the one that it is in. */
    @Nullable
    FutureWait look() {
        Object blocker = own.inProgress ? null : Threads.futureBlockerOf(own.thread);
        long cpu = CpuTime.of(own.thread);
        long now = System.nanoTime();
        long elapsed = Math.max(0, now - lookedAt);
        boolean hasClock = cpu != CpuTime.UNKNOWN && cpuAtLook != CpuTime.UNKNOWN;
        long ran = hasClock ? Math.clamp(cpu - cpuAtLook, 0, elapsed) : elapsed / 2;
        long stopped = lookedAt + ran;
        FutureWait current = wait;
        if (current != null && !current.isOn(blocker)) {
            wait = null;
            long resumed = blocker == null ? now - ran : lookedAt;
            stopped = Math.max(stopped, current.end(resumed));
        }
        if (wait == null && blocker != null) {
            wait = new FutureWait(tally, own.thread, blocker, stopped);
        }
        lookedAt = now;
        cpuAtLook = cpu;
        return wait;
    }
}
