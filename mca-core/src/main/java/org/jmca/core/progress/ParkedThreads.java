package org.jmca.core.progress;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/** The threads that are parked in a wait, and what for. Parking allocates nothing. */
final class ParkedThreads {
    private @Nullable Thread[] threads = new Thread[4];
    private @Nullable Object[] reasons = new Object[4];
    private int firstFree;
    private volatile int count;
    private volatile int wakeUps;

    /** Parks for at most that long, and returns whether {@link #wakeAll} was called meanwhile. */
    boolean park(long nanos, Object reason) {
        int before = wakeUps;
        int slot = enter(reason);
        Threads.park(nanos);
        leave(slot);
        return wakeUps != before;
    }

    void wakeAll() {
        if (count > 0) {
            unparkAll();
        }
    }

    synchronized Map<Thread, String> snapshot() {
        Map<Thread, String> waiting = new HashMap<>();
        for (int slot = 0; slot < threads.length; slot++) {
            Thread thread = threads[slot];
            if (thread != null) {
                waiting.put(thread, String.valueOf(reasons[slot]));
            }
        }
        return waiting;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Writers hold the monitor.
    private synchronized void unparkAll() {
        wakeUps++;
        for (Thread thread : threads) {
            LockSupport.unpark(thread);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate")
    private synchronized int enter(Object reason) {
        int slot = firstFree;
        while (slot < threads.length && threads[slot] != null) {
            slot++;
        }
        if (slot == threads.length) {
            threads = Arrays.copyOf(threads, 2 * slot);
            reasons = Arrays.copyOf(reasons, 2 * slot);
        }
        threads[slot] = Thread.currentThread();
        reasons[slot] = reason;
        firstFree = slot + 1;
        count++;
        return slot;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate")
    private synchronized void leave(int slot) {
        threads[slot] = null;
        reasons[slot] = null;
        firstFree = Math.min(firstFree, slot);
        count--;
    }
}
