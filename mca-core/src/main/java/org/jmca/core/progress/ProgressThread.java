package org.jmca.core.progress;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jmca.core.os.Threads;
import org.jmca.spi.btl.Transport;

/** Polls for one transport while no application thread does, and sleeps in the kernel when there is nothing to do. */
final class ProgressThread {
    /**
     * How long it stays out of the way after an application thread has polled. Each look takes a PE's core for some
     * microseconds, so the naps grow while the polling lasts, to a small share of that time.
     */
    private static final long SHORTEST_NAP_NANOS = 1_000_000;

    private static final long LONGEST_NAP_NANOS = 4_000_000;
    private static final int NAP_SHARE = 16;
    /** With fewer polls than one in this time, the application mostly computes, and naps stay short. */
    private static final long DENSE_POLL_NANOS = 10_000;

    private static final long ASIDE_NANOS = 50_000;
    private static final int MOST_ASIDES = 4;
    private static final long RETRY_NANOS = 200_000;
    private static final long WATCH_NANOS = 250_000_000;

    private final Poller poller;
    private final Transport transport;
    private final LongSupplier applicationPolls;
    private final Runnable watch;
    private final Thread thread;
    private final Supplier<Sleep> arm = this::arm;

    private final Supplier<Boolean> watchIfRunning = this::watchIfRunning;
    private volatile boolean stopping;
    private volatile boolean asleep;
    private long napped;
    private int asidesInARow;
    private long nextWatch = System.nanoTime() + WATCH_NANOS;

    private enum Sleep {
        NONE,
        /** Another thread is in progress context. */
        ASIDE,
        SHORT,
        LONG
    }

    ProgressThread(String name, Poller poller, Transport transport, LongSupplier applicationPolls, Runnable watch) {
        this.poller = poller;
        this.transport = transport;
        this.applicationPolls = applicationPolls;
        this.watch = watch;
        this.thread = Threads.daemon(name, this::run);
    }

    void start() {
        thread.start();
    }

    boolean isAsleep() {
        return asleep;
    }

    /** Ends a long sleep, and says whether there was one. */
    boolean wakeIfAsleep() {
        if (!asleep) {
            return false;
        }
        asleep = false;
        transport.wake();
        return true;
    }

    /** Call it once the poller has stopped running, so that the thread cannot arm again. */
    void requestStop() {
        stopping = true;
        transport.wake();
        LockSupport.unpark(thread);
    }

    void awaitStop() {
        Threads.waitUntil(() -> !thread.isAlive(), Duration.ofSeconds(10));
    }

    private void run() {
        long seen = applicationPolls.getAsLong();
        while (!stopping) {
            try {
                long polls = applicationPolls.getAsLong();
                if (polls != seen) {
                    asidesInARow = 0;
                    // A thread may have left a flush to this one when it found the lock taken.
                    poller.flush();
                    nap(polls - seen);
                    seen = polls;
                } else {
                    napped = 0;
                    pollOrSleep();
                }
                watchIfDue();
            } catch (RuntimeException | Error e) {
                poller.fail(e);
                Threads.park(WATCH_NANOS);
            }
        }
    }

    private void nap(long pollsDuringLast) {
        napped = pollsDuringLast * DENSE_POLL_NANOS < napLength() ? 0 : napped + napLength();
        Threads.park(napLength());
    }

    private long napLength() {
        return Math.clamp(napped / NAP_SHARE, SHORTEST_NAP_NANOS, LONGEST_NAP_NANOS);
    }

    private void pollOrSleep() {
        int work = poller.pollIfFree();
        if (work > 0) {
            asidesInARow = 0;
            return;
        }
        Sleep sleep = work == Poller.TAKEN ? Sleep.ASIDE : poller.exclusivelyIfFree(arm, Sleep.ASIDE);
        asidesInARow = sleep == Sleep.ASIDE ? asidesInARow + 1 : 0;
        switch (sleep) {
            case NONE -> Thread.yield();
            case ASIDE -> stepAside();
            case SHORT -> transport.block(RETRY_NANOS);
            case LONG -> {
                // Either this sees the request, or the requester sees it asleep.
                if (poller.due()) {
                    transport.wake();
                }
                transport.block(WATCH_NANOS);
                asleep = false;
            }
        }
    }

    /** Queueing for the lock allocates, so it is for when the holder stays long, or only ever sends. */
    private void stepAside() {
        if (asidesInARow <= MOST_ASIDES) {
            Threads.park(ASIDE_NANOS);
        } else {
            poller.pollInTurn();
        }
    }

    private Sleep arm() {
        if (!poller.running() || !transport.arm()) {
            return Sleep.NONE;
        }
        if (poller.pending()) {
            return Sleep.SHORT;
        }
        asleep = true;
        return Sleep.LONG;
    }

    private void watchIfDue() {
        long now = System.nanoTime();
        if (now - nextWatch >= 0) {
            nextWatch = now + WATCH_NANOS;
            poller.exclusively(watchIfRunning);
        }
    }

    private boolean watchIfRunning() {
        if (poller.running()) {
            watch.run();
        }
        return true;
    }
}
