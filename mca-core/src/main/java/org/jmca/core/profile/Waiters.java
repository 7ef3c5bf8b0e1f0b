package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jmca.component.SetupException;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * The threads that may wait for a PE's pending async calls: those that started them, and the one that opened the PE,
 * which may have left that to an executor. A thread of its own looks at them at each tick, so that a sleep or a read
 * before a wait is not taken for a part of it. The tally's monitor guards this.
 */
final class Waiters {
    static final long TICK_NANOS = 1_000_000;

    /** The ticks go on this long with no call pending, so that a busy PE need not start a thread again and again. */
    private static final int IDLE_TICKS = 100;

    private final Tally tally;
    private final Waiter opener;
    private final List<Waiter> watched = new ArrayList<>();
    private final ScopedValue<Waiter> completingFor = ScopedValue.newInstance();
    private @Nullable Thread ticker;
    private int threadsAtLastTick;
    private volatile boolean closed;

    Waiters(Tally tally, Waiter opener) {
        this.tally = tally;
        this.opener = opener;
    }

    /** Notes that the thread of that waiter starts a call. */
    WatchedCall add(AsyncCall call, Waiter starter) {
        Waiter owner = completingFor.orElse(starter);
        watch(owner);
        watch(opener);
        WatchedCall added = new WatchedCall(tally, call, owner);
        owner.pending.add(added);
        if (ticker == null && !closed) {
            startTicker();
        }
        return added;
    }

    /** The wait that the end of a call of that owner's may end. */
    @Nullable
    FutureWait waitOf(Waiter owner) {
        FutureWait own = owner.look();
        boolean attended = own != null || owner.own.inProgress || owner.own.thread.equals(Thread.currentThread());
        return attended || owner.equals(opener) ? own : opener.look();
    }

    boolean isInCallback() {
        return completingFor.isBound();
    }

    void runFor(Waiter owner, Runnable callbacks) {
        ScopedValue.where(completingFor, owner).run(callbacks);
    }

    /** Adds the waits that are over to the totals, and returns those of the others that seem to be for a call. */
    List<Call> unfinished() {
        List<Call> waits = new ArrayList<>();
        for (Waiter waiter : watched) {
            FutureWait wait = waiter.look();
            if (wait != null) {
                Optional<WatchedCall> reason = waiter.awaited();
                (waiter.equals(opener) ? reason.or(this::unattendedCall) : reason)
                        .ifPresent(call -> waits.add(wait.asUnfinished(call)));
            }
        }
        return waits;
    }

    /** It clears the interrupt of the calling thread. */
    void tick() {
        synchronized (tally) {
            boolean anyPending = watched.stream().anyMatch(waiter -> !waiter.pending.isEmpty());
            try {
                watched.forEach(waiter -> tick(waiter, anyPending));
            } finally {
                watched.removeIf(waiter -> !waiter.watched);
            }
            countThreads();
        }
    }

    /** Any thread may call it. */
    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    private Optional<WatchedCall> unattendedCall() {
        return watched.stream()
                .filter(owner -> !owner.own.inProgress && owner.look() == null)
                .flatMap(owner -> owner.awaited().stream())
                .findFirst();
    }

    private void watch(Waiter waiter) {
        if (!waiter.watched) {
            waiter.look();
            waiter.watched = true;
            watched.add(waiter);
        }
    }

    private void startTicker() {
        ticker = Threads.daemon("jmca-profile-waits", () -> Threads.retryWhileHeapIsFull(this::tickUntilIdle));
        try {
            Threads.start(ticker);
        } catch (SetupException noThread) {
            ticker = null; // The next call tries again.
        }
    }

    private void tickUntilIdle() {
        for (int idle = 0; ; ) {
            Threads.park(TICK_NANOS);
            synchronized (tally) {
                tick();
                idle = watched.isEmpty() ? idle + 1 : 0;
                if (closed || idle == IDLE_TICKS) {
                    ticker = null;
                    return;
                }
            }
        }
    }

    private void tick(Waiter waiter, boolean anyPending) {
        FutureWait wait = waiter.look();
        if (wait != null) {
            wait.tick();
        }
        waiter.watched = wait != null || (waiter.equals(opener) ? anyPending : !waiter.pending.isEmpty());
    }

    /** It takes two ticks, since a thread that has just been woken still seems to wait. */
    private void countThreads() {
        int threads = tally.threadsInCalls.get()
                + (int) watched.stream().filter(Waiter::waitsWithCalls).count();
        tally.noteThreads(Math.min(threads, threadsAtLastTick));
        threadsAtLastTick = threads;
    }
}
