package org.jmca.core.progress;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jmca.core.os.Threads;

/**
 * The one thread that polls and tests conditions on a timer, on behalf of all parked waiters. It finds the changes
 * that come with no message: a neighbour's store, an RDMA write, a store by a local thread. It sleeps while no thread
 * is parked.
 */
final class Watcher {
    private static final long SHORTEST_PAUSE_NANOS = 50_000;
    private static final long LONGEST_PAUSE_NANOS = 8_000_000;
    private static final int PAUSE_SHARE = 32;
    /** Keeps the scans to a few percent of a core, however many threads are parked. */
    private static final long PAUSE_PER_WAITER_NANOS = 200;

    private static final long UNTIL_UNPARKED = Long.MAX_VALUE;

    private final Poller poller;
    private final ParkedThreads parked;
    private final Thread thread;
    /** When a wait last began or ended. Changes come in bursts, so the backoff starts from here. */
    private volatile long lastActivity = System.nanoTime();

    private volatile long pause = UNTIL_UNPARKED;
    private volatile boolean stopping;

    Watcher(String name, Poller poller, ParkedThreads parked) {
        this.poller = poller;
        this.parked = parked;
        this.thread = Threads.daemon(name, this::run);
    }

    /** The time between looks at something that has not changed for that long, which bounds the relative delay. */
    static long backoff(long unchangedNanos) {
        return Math.clamp(unchangedNanos / PAUSE_SHARE, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS);
    }

    void start() {
        Threads.start(thread);
    }

    void stop() {
        stopping = true;
        LockSupport.unpark(thread);
        Threads.waitUntil(() -> !thread.isAlive(), Duration.ofSeconds(10));
    }

    /** Notes that a wait began or ended at that {@link System#nanoTime}, and ends a pause that is now much too long. */
    void onActivity(long time) {
        if (time - lastActivity > 0) {
            lastActivity = time;
        }
        if (nextPause() < pause / 2) {
            LockSupport.unpark(thread);
        }
    }

    private void run() {
        while (!stopping) {
            try {
                // While this is published, every thread that parks unparks this one, so none is overlooked.
                pause = UNTIL_UNPARKED;
                long next = nextPause();
                pause = next;
                Threads.park(next);
                poller.poll();
                parked.scanAll();
            } catch (RuntimeException | Error e) {
                poller.fail(e);
            }
        }
    }

    private long nextPause() {
        int waiters = parked.withCondition();
        if (waiters == 0) {
            return UNTIL_UNPARKED;
        }
        return Math.max(backoff(System.nanoTime() - lastActivity), waiters * PAUSE_PER_WAITER_NANOS);
    }
}
