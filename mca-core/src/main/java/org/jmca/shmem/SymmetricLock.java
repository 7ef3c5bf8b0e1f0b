package org.jmca.shmem;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.lock.QueueLock;
import org.jmca.core.profile.Activity;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * A lock for all threads of all PEs. It is owned by a thread, is not reentrant, and has no conditions.
 *
 * <p>It is first come, first served, for any number of threads, in {@link #lock}, {@link #lockInterruptibly} and the
 * timed {@link #tryLock(long, TimeUnit)} alike. Either of the last two may take over a place in the queue that a thread
 * of its PE has given up, so a loop of timed attempts keeps its turn.
 */
public final class SymmetricLock implements Lock {
    private final Stack stack;
    private final JobState job;
    private final LongArray word;
    private final QueueLock queue;
    private volatile @Nullable Thread owner;

    SymmetricLock(Stack stack) {
        this.stack = stack;
        this.job = stack.job();
        this.word = new LongArray(stack, CallKind.ALLOCATE_LOCK, 1);
        int home = (int) (word.allocation.number() % job.nPes()); // The tails of several locks are spread over the PEs.
        this.queue = new QueueLock(
                this, () -> word.on(home).atomics(), stack.lockPlaces(), job, stack.progress(), stack.closingPeers());
    }

    /**
     * Waits for the lock. An interrupt does not end the wait, and its flag stays set.
     *
     * @throws IllegalStateException if this thread holds it already
     * @throws ShmemException if a PE has closed while it held or awaited the lock; that ends the job
     */
    @Override
    public void lock() {
        checkUsable();
        try (var _ = job.profiler().begin(Activity.LOCK)) {
            queue.acquire();
            owner = Thread.currentThread();
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Does {@link #lock}, but gives up on an interrupt. */
    @Override
    public void lockInterruptibly() throws InterruptedException {
        boolean _ = tryLock(Progress.FOREVER, TimeUnit.NANOSECONDS);
    }

    /** Takes the lock if nobody holds it. */
    @Override
    public boolean tryLock() {
        checkUsable();
        try (var _ = job.profiler().begin(Activity.LOCK)) {
            return ownIf(queue.tryAcquire());
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Waits in the queue for at most that long, and gives up on an interrupt. */
    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        throwIfInterrupted();
        if (time <= 0) {
            return tryLock();
        }
        checkUsable();
        try (var _ = job.profiler().begin(Activity.LOCK)) {
            if (job.guarded(() -> ownIf(queue.acquireOrGiveUp(unit.toNanos(time))))) {
                return true;
            }
        }
        throwIfInterrupted();
        return false;
    }

    /**
     * Completes this PE's operations, as {@link Shmem#quiet} does, and passes the lock on. The lock is released even
     * if one of those operations fails, and this call throws for it.
     *
     * @throws IllegalMonitorStateException if this thread does not hold it
     */
    @Override
    public void unlock() {
        word.allocation.checkAlive();
        if (!Thread.currentThread().equals(owner)) {
            throw new IllegalMonitorStateException("this thread does not hold " + this);
        }
        try (var _ = job.profiler().begin(Activity.QUIET)) {
            owner = null;
            try {
                stack.ordering().quiet();
            } finally {
                queue.release();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Always throws {@link UnsupportedOperationException}. */
    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("a SymmetricLock has no conditions; await an array's element instead");
    }

    /** Frees the lock. Every PE must call it, as for {@link SymmetricArray#free}. */
    public void free() {
        word.free();
    }

    /** The lock's number among the job's allocations. */
    @Override
    public String toString() {
        return "the lock of allocation number " + word.allocation.number();
    }

    private void checkUsable() {
        word.allocation.checkAlive();
        job.check();
        if (Thread.currentThread().equals(owner)) {
            throw new IllegalStateException("this thread holds " + this + " already, and it is not reentrant");
        }
    }

    private boolean ownIf(boolean acquired) {
        if (acquired) {
            owner = Thread.currentThread();
        }
        return acquired;
    }

    private static void throwIfInterrupted() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }
}
