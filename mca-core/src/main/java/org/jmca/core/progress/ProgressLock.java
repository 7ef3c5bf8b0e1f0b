package org.jmca.core.progress;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * The lock of progress context. Its holder releases it by storing null in {@link #owner}, with no call: a thread whose
 * stack overflows could leave one of the JDK's locks held, and then nothing would tell the other PEs of the failure.
 */
final class ProgressLock {
    private static final AtomicReferenceFieldUpdater<ProgressLock, @Nullable Thread> OWNER =
            AtomicReferenceFieldUpdater.newUpdater(ProgressLock.class, Thread.class, "owner");

    private static final int SPINS = 1000;
    private static final long FIRST_PAUSE_NANOS = 20_000;
    private static final long LONGEST_PAUSE_NANOS = 50_000_000;

    volatile @Nullable Thread owner;

    /** Whether a thread waits in {@link #lock}. Pollers then stand back, since they would else starve it. */
    private volatile boolean wanted;

    boolean tryLock() {
        return !wanted && take();
    }

    synchronized void lock() {
        wanted = true;
        try {
            for (int spins = 0; spins < SPINS; spins++) {
                if (take()) {
                    return;
                }
                Thread.onSpinWait();
            }
            // A release wakes nobody. The pauses grow, so that waiting leaves the cores to a holder that lacks one.
            for (long pause = FIRST_PAUSE_NANOS; !take(); pause = Math.min(pause + pause / 4, LONGEST_PAUSE_NANOS)) {
                Threads.park(pause);
            }
        } finally {
            wanted = false;
        }
    }

    boolean isHeldByCurrentThread() {
        return Thread.currentThread().equals(owner);
    }

    private boolean take() {
        return owner == null && OWNER.compareAndSet(this, null, Thread.currentThread());
    }
}
