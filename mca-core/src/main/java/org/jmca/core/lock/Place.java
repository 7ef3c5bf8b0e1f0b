package org.jmca.core.lock;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * One thread's place in a lock's queue: the node of an MCS lock. It lives on that thread's PE, and others know it by
 * an id that holds the PE, a slot and whether its thread may give up. Methods that return an id leave the sending to
 * their caller, so that no message is sent under the monitor.
 */
final class Place {
    /** The id of no place. */
    static final long NOBODY = 0;

    static final int NO_PE = -1;

    final int slot;

    private long id;
    private @Nullable QueueLock lock;
    private volatile @Nullable Thread parked;
    private volatile State state = State.UNUSED;
    private volatile long successor;
    private volatile int deserter = NO_PE;
    /** Once it is skipped: the holder's place, which needs to know the successor. */
    private long skippedBy;

    enum State {
        UNUSED,
        WAITING,
        HOLDING,
        /** Its thread has given up. It stays in the queue until it is skipped, or another thread resumes it. */
        ABANDONED,
        /** It has declined the lock, and stays until the holder knows who comes next. */
        SKIPPED,
        /** Its thread is unlocking, and has offered the lock to a waiter that may have given up. */
        OFFERING,
        /** That waiter has taken the lock. */
        PASSED_ON
    }

    Place(int slot) {
        this.slot = slot;
    }

    static int peOf(long id) {
        return (int) (id >>> Integer.SIZE) - 1;
    }

    static int slotOf(long id) {
        return (int) id >>> 1;
    }

    static boolean mayGiveUp(long id) {
        return (id & 1) != 0;
    }

    synchronized void begin(QueueLock lock, int pe, boolean mayGiveUp) {
        this.id = (pe + 1L) << Integer.SIZE | (long) slot << 1 | (mayGiveUp ? 1 : 0);
        this.lock = lock;
        state = State.WAITING;
    }

    synchronized void clear() {
        lock = null;
        successor = NOBODY;
        deserter = NO_PE;
        state = State.UNUSED;
    }

    long id() {
        return id;
    }

    State state() {
        return state;
    }

    long successor() {
        return successor;
    }

    /** The PE, ahead in the queue, that has closed and so will never pass the lock on, or {@link #NO_PE}. */
    int deserter() {
        return deserter;
    }

    /** Leaves the place to be skipped. Returns false if the lock has arrived first. */
    synchronized boolean abandon() {
        if (state != State.WAITING) {
            return false;
        }
        state = State.ABANDONED;
        return true;
    }

    /** Takes the place over for the current thread, if it is still an abandoned one of that lock. */
    synchronized boolean resume(QueueLock of) {
        if (state != State.ABANDONED || lock != of) {
            return false;
        }
        state = State.WAITING;
        return true;
    }

    /** Returns the successor to which the lock is to be offered. */
    synchronized long beginOffer() {
        long next = successor;
        successor = NOBODY;
        state = State.OFFERING;
        return next;
    }

    /** Notes that the lock was free. */
    void hold() {
        state = State.HOLDING;
    }

    /** Gives the lock to the place's thread. Returns false if it has given up, and is skipped instead. */
    synchronized boolean grant(long holder) {
        if (state == State.ABANDONED) {
            state = State.SKIPPED;
            skippedBy = holder;
            return false;
        }
        state = State.HOLDING;
        wake();
        return true;
    }

    /** Takes the answer to an offer. After a refusal, the successor is the one of the place that was skipped. */
    synchronized void onAnswer(boolean taken) {
        state = taken ? State.PASSED_ON : State.HOLDING;
        wake();
    }

    synchronized void link(long next) {
        successor = next;
        if (state == State.HOLDING) {
            wake();
        }
    }

    /** The holder's place if this one is skipped, and else {@link #NOBODY}. */
    synchronized long skippedBy() {
        return state == State.SKIPPED ? skippedBy : NOBODY;
    }

    /** Notes a deserter, and returns whether that is news. */
    synchronized boolean desert(int pe) {
        if (deserter != NO_PE || state == State.UNUSED) {
            return false;
        }
        deserter = pe;
        wake();
        return true;
    }

    /** Does {@link Progress#park} for the place's thread, which the changes above then wake. */
    long park(Progress progress, long wait, Object what, BooleanSupplier ready, long timeoutNanos) {
        parked = Thread.currentThread();
        try {
            return progress.park(wait, what, ready, timeoutNanos);
        } finally {
            parked = null;
        }
    }

    private void wake() {
        LockSupport.unpark(parked);
    }
}
