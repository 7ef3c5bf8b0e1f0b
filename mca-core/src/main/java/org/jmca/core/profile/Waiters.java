package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jmca.component.SetupException;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * A PE's threads that have async calls pending. While there are any, a thread of its own looks at them at each tick, so
 * that a sleep or a read before a wait is not taken for a part of it. The tally's monitor guards this.
 */
final class Waiters {
    static final long TICK_NANOS = 1_000_000;

    /** The ticks go on this long with nobody to watch, so that a busy PE need not start a thread again and again. */
    private static final int IDLE_TICKS = 100;

    private final Tally tally;
    private final List<Waiter> watched = new ArrayList<>();
    private final ScopedValue<Waiter> completingFor = ScopedValue.newInstance();
    private @Nullable Thread ticker;
    private int threadsAtLastTick;
    private volatile boolean closed;

    Waiters(Tally tally) {
        this.tally = tally;
    }

    /** Whose call it is if the thread of that waiter starts one now. */
    Waiter ownerFor(Waiter current) {
        return completingFor.orElse(current);
    }

    boolean isInCallback() {
        return completingFor.isBound();
    }

    void runFor(Waiter owner, Runnable callbacks) {
        ScopedValue.where(completingFor, owner).run(callbacks);
    }

    void watch(Waiter waiter) {
        watched.add(waiter);
        if (ticker == null && !closed) {
            ticker = Threads.daemon("jmca-profile-waits", () -> Threads.retryWhileHeapIsFull(this::tickUntilIdle));
            try {
                Threads.start(ticker);
            } catch (SetupException noThread) {
                ticker = null; // Waits are then timed by the other looks alone.
            }
        }
    }

    /** Adds the waits that are over to the totals, and returns the others. */
    List<Call> unfinished() {
        return watched.stream()
                .map(Waiter::unfinished)
                .flatMap(Optional::stream)
                .toList();
    }

    /** Any thread may call it. */
    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    private void tickUntilIdle() {
        for (int idle = 0; ; ) {
            Threads.park(TICK_NANOS);
            synchronized (tally) {
                watched.removeIf(waiter -> !waiter.tick());
                countThreads();
                idle = watched.isEmpty() ? idle + 1 : 0;
                if (closed || idle == IDLE_TICKS) {
                    ticker = null;
                    return;
                }
            }
        }
    }

    /** It takes two ticks, since a thread that has just been woken still seems to wait. */
    private void countThreads() {
        int threads = tally.threadsInCalls.get()
                + (int) watched.stream().filter(Waiter::isInWait).count();
        tally.noteThreads(Math.min(threads, threadsAtLastTick));
        threadsAtLastTick = threads;
    }
}
