package org.jmca.core.progress;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The threads that are parked in a wait, what for, and what wakes each. Entries are reused, to avoid allocation. */
final class ParkedThreads {
    /** Conditions are tested in batches, so that a message waits no longer when thousands of threads are parked. */
    private static final int SCAN_BATCH = 64;

    private final Group anyWork = new Group();
    private final Group watched = new Group();
    private final Group direct = new Group();
    private @Nullable Entry spare;
    /** A scan runs downwards, so that the last entry, which fills the gap that another leaves, is never skipped. */
    private int untested;

    private volatile boolean scanRequested;
    private volatile boolean scanning;

    /** What wakes a parked thread, apart from its timeout and {@link #wakeAll}. */
    enum WakeUp {
        /** Any poll that does work, since the thread has named no condition. */
        ANY_WORK,
        /** A scan that finds its condition true. */
        WATCHED,
        /** The protocol that makes its condition true. */
        DIRECT
    }

    /** One parked thread. */
    static final class Entry {
        private @Nullable Thread thread;
        private @Nullable Object reason;
        private @Nullable BooleanSupplier ready;
        private @Nullable Entry nextSpare;
        private int index;
        private volatile boolean woken;

        boolean isWoken() {
            return woken;
        }

        private void wake() {
            if (!woken) {
                woken = true;
                LockSupport.unpark(thread);
            }
        }

        /** A condition that throws, as one on freed memory does, wakes its thread to meet the exception itself. */
        private boolean isReady() {
            try {
                return ready != null && ready.getAsBoolean();
            } catch (RuntimeException e) {
                return true;
            }
        }
    }

    private static final class Group {
        final List<Entry> entries = new ArrayList<>();
        /** The size, for reading without the monitor. */
        volatile int size;

        void add(Entry entry) {
            entry.index = entries.size();
            entries.add(entry);
            size = entries.size();
        }

        void remove(Entry entry) {
            Entry last = entries.removeLast();
            if (last != entry) {
                last.index = entry.index;
                entries.set(last.index, last);
            }
            size = entries.size();
        }

        void wakeAll() {
            for (int i = 0; i < entries.size(); i++) {
                entries.get(i).wake();
            }
        }
    }

    /** Registers the current thread, which must then test its condition before it parks. */
    synchronized Entry enter(WakeUp wakeUp, Object reason, BooleanSupplier ready) {
        Entry entry = spare != null ? spare : new Entry();
        spare = entry.nextSpare;
        entry.thread = Thread.currentThread();
        entry.reason = reason;
        entry.ready = ready;
        entry.woken = false;
        group(wakeUp).add(entry);
        return entry;
    }

    synchronized void leave(WakeUp wakeUp, Entry entry) {
        group(wakeUp).remove(entry);
        entry.thread = null;
        entry.reason = null;
        entry.ready = null;
        entry.nextSpare = spare;
        spare = entry;
    }

    boolean hasTrafficWaiter() {
        return anyWork.size > 0;
    }

    /** How many parked threads have named a condition. The others poll for themselves. */
    int withCondition() {
        return watched.size + direct.size;
    }

    /** Wakes whom a poll may concern. A poll without work only continues an unfinished scan. */
    void afterPoll(boolean worked) {
        if (worked && anyWork.size > 0) {
            wakeUnconditional();
        }
        if (worked && watched.size > 0) {
            scanRequested = true;
        }
        if (hasScanLeft()) {
            scanBatch();
        }
    }

    /** Tests every watched condition. */
    void scanAll() {
        scanRequested = true;
        // The bound ends the loop when polls keep requesting scans, and those polls then finish them.
        for (int batches = 2 * (watched.size / SCAN_BATCH + 1); batches > 0 && hasScanLeft(); batches--) {
            scanBatch();
        }
    }

    boolean hasScanLeft() {
        return scanRequested || scanning;
    }

    synchronized void wakeAll() {
        anyWork.wakeAll();
        watched.wakeAll();
        direct.wakeAll();
    }

    synchronized Map<Thread, Object> snapshot() {
        Map<Thread, Object> reasons = new HashMap<>();
        for (WakeUp wakeUp : WakeUp.values()) {
            group(wakeUp).entries.forEach(entry -> reasons.put(entry.thread, entry.reason));
        }
        return reasons;
    }

    private synchronized void wakeUnconditional() {
        anyWork.wakeAll();
    }

    private synchronized void scanBatch() {
        if (!scanning && scanRequested) {
            scanRequested = false;
            untested = watched.size;
        }
        int from = Math.min(untested, watched.size);
        untested = Math.max(0, from - SCAN_BATCH);
        scanning = untested > 0;
        for (int i = from - 1; i >= untested; i--) {
            Entry entry = watched.entries.get(i);
            if (!entry.woken && entry.isReady()) {
                entry.wake();
            }
        }
    }

    private Group group(WakeUp wakeUp) {
        return wakeUp == WakeUp.ANY_WORK ? anyWork : wakeUp == WakeUp.WATCHED ? watched : direct;
    }
}
