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
     * While application threads poll, this thread only naps. Each wake-up takes a PE's core for some microseconds, so
     * the naps grow to a small share of the time that the polling has lasted.
     */
    private static final long SHORTEST_NAP_NANOS = 1_000_000;

    private static final long LONGEST_NAP_NANOS = 4_000_000;
    private static final int NAP_SHARE = 16;
    /** With fewer polls than one in this time, the application mostly computes, and naps stay short. */
    private static final long DENSE_POLL_NANOS = 10_000;

    private static final long LOCK_BACKOFF_NANOS = 50_000;
    private static final int MAX_LOCK_BACKOFFS = 4;
    private static final long RETRY_NANOS = 200_000;
    private static final long PEER_CHECK_NANOS = 250_000_000;

    private final Poller poller;
    private final Transport transport;
    private final LongSupplier applicationPolls;
    private final Runnable checkPeer;
    private final Thread thread;
    private final Supplier<Sleep> arm = this::arm;

    private final Supplier<Boolean> checkPeerIfRunning = this::checkPeerIfRunning;
    private volatile boolean stopping;
    private volatile boolean asleep;
    /** The count of the application's polls at which it last said that it had stopped. */
    private volatile long handedOverAt;

    private long napped;
    private int lockBackoffs;
    private long nextPeerCheck = System.nanoTime() + PEER_CHECK_NANOS;

    private enum Sleep {
        NONE,
        /** Another thread is in progress context. */
        LOCK_TAKEN,
        SHORT,
        LONG
    }

    ProgressThread(String name, Poller poller, Transport transport, LongSupplier applicationPolls, Runnable checkPeer) {
        this.poller = poller;
        this.transport = transport;
        this.applicationPolls = applicationPolls;
        this.checkPeer = checkPeer;
        this.thread = Threads.daemon(name, this::run);
    }

    void start() {
        Threads.start(thread);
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

    /** Ends a nap, and allows no other until the application's polls have passed that count. */
    void takeOver(long polls) {
        if (handedOverAt != polls) {
            handedOverAt = polls;
            LockSupport.unpark(thread);
        }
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
                if (polls != seen && polls != handedOverAt) {
                    lockBackoffs = 0;
                    serveBeforeNap();
                    nap(polls - seen);
                } else {
                    napped = 0;
                    pollOrSleep();
                }
                seen = polls;
                checkPeerIfDue();
            } catch (OutOfMemoryError e) {
                // Polls catch their own errors. Out here no message is at stake, and the application may free memory.
                asleep = false;
                LockSupport.parkNanos(LONGEST_NAP_NANOS);
            } catch (RuntimeException | Error e) {
                poller.fail(e);
                LockSupport.parkNanos(PEER_CHECK_NANOS);
            }
        }
    }

    private void serveBeforeNap() {
        if (poller.hasParkedWaiters()) {
            // The message that woke this thread may be theirs, and the thread that polled may be gone.
            poller.poll();
        } else {
            // A thread may have left a flush to this one when it found the lock taken.
            poller.flush();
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
        if (work > 0 || (work == 0 && poller.hasScanLeft())) {
            lockBackoffs = 0;
            return;
        }
        Sleep sleep = work == Poller.TAKEN ? Sleep.LOCK_TAKEN : poller.exclusivelyIfFree(arm, Sleep.LOCK_TAKEN);
        lockBackoffs = sleep == Sleep.LOCK_TAKEN ? lockBackoffs + 1 : 0;
        switch (sleep) {
            case NONE -> Thread.yield();
            case LOCK_TAKEN -> backOffFromLock();
            case SHORT -> transport.block(RETRY_NANOS);
            case LONG -> {
                // Either this sees the request, or the requester sees it asleep.
                if (poller.due()) {
                    transport.wake();
                }
                transport.block(PEER_CHECK_NANOS);
                asleep = false;
            }
        }
    }

    /** Queueing for the lock allocates, so the thread does that only after several backoffs have not found it free. */
    private void backOffFromLock() {
        if (lockBackoffs <= MAX_LOCK_BACKOFFS) {
            Threads.park(LOCK_BACKOFF_NANOS);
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

    private void checkPeerIfDue() {
        long now = System.nanoTime();
        if (now - nextPeerCheck >= 0) {
            nextPeerCheck = now + PEER_CHECK_NANOS;
            poller.exclusively(checkPeerIfRunning);
        }
    }

    private boolean checkPeerIfRunning() {
        if (poller.running()) {
            checkPeer.run();
        }
        return true;
    }
}
