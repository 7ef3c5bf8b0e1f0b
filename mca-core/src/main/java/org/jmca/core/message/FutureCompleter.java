package org.jmca.core.message;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.os.Threads;
import org.jmca.core.team.AsyncDriver;
import org.jspecify.annotations.Nullable;

/**
 * Completes the futures that nobody waits for. A <em>publisher</em> thread takes ended ones from a queue and runs their
 * callbacks. A <em>monitor</em> thread lives while any future is pending: it adds a publisher when callbacks block the
 * others, and ends the calls that a closed peer or the job's end has made hopeless.
 */
final class FutureCompleter {
    private static final long TICK_NANOS = 1_000_000;

    /** The monitor ticks this often with nothing to do before it sleeps, so that a busy PE need not wake it. */
    private static final int IDLE_TICKS = 64;

    private static final int MOST_DESCRIBED = 5;

    private final JobState job;
    private final AsyncDriver threads;
    private final Set<MessageFuture<?>> pending = ConcurrentHashMap.newKeySet();
    private final Queue<MessageFuture<?>> ended = new ConcurrentLinkedQueue<>();
    private final AtomicInteger publishers = new AtomicInteger();
    private final AtomicBoolean monitored = new AtomicBoolean();
    private volatile boolean closed;

    /**
     * Whether the application last waited through a callback, as {@code allOf} does. Such a wait does not poll, and
     * nothing tells when one begins, so each new future is then left to the progress threads at once.
     */
    private volatile boolean waitsByCallback;

    private volatile @Nullable Thread sleepingMonitor;
    private volatile @Nullable RuntimeException jobEnd;

    FutureCompleter(JobState job, AsyncDriver threads) {
        this.job = job;
        this.threads = threads;
    }

    void add(MessageFuture<?> future) {
        pending.add(future);
        if (waitsByCallback) {
            threads.handOverProgress();
        }
        if (!monitored.get() && !monitored.getAndSet(true)) {
            threads.execute(this::monitor);
        }
    }

    void remove(MessageFuture<?> future) {
        pending.remove(future);
    }

    /** In any context. A future with no callback is left to the monitor's next tick: its owner may well come first. */
    void onEnd(MessageFuture<?> future) {
        ended.add(future);
        if (future.hasDependents()) {
            waitsByCallback = true;
            if (publishers.compareAndSet(0, 1)) {
                threads.execute(this::publish);
            }
        }
        wake();
    }

    /** Notes that the application waits for a future itself. */
    void onDriven() {
        if (waitsByCallback) {
            waitsByCallback = false;
        }
    }

    /** A line for each of a few calls on which other futures or callbacks depend. */
    List<String> describeAwaited() {
        List<String> all = pending.stream()
                .filter(MessageFuture::hasDependents)
                .map(future -> "a future waits for " + future.call)
                .distinct()
                .sorted()
                .toList();
        int more = all.size() - MOST_DESCRIBED;
        return more <= 0
                ? all
                : Stream.concat(all.stream().limit(MOST_DESCRIBED), Stream.of("and for " + more + " more"))
                        .toList();
    }

    /** Whether async calls can no longer end well. They still can while this PE waits in {@code close}. */
    boolean isOver() {
        return closed || job.ending() != null;
    }

    void close() {
        closed = true;
        wake();
    }

    void wake() {
        LockSupport.unpark(sleepingMonitor);
    }

    private void publish() {
        try {
            for (MessageFuture<?> future; (future = ended.poll()) != null; ) {
                future.publish(jobEnd);
            }
        } finally {
            publishers.decrementAndGet();
        }
    }

    private void monitor() {
        do {
            try {
                tickUntilIdle();
            } catch (RuntimeException | Error e) {
                job.fail("it could not complete a message's future: " + e);
                Threads.park(MessageWait.CHECK_NANOS);
            }
            monitored.set(false);
        } while (hasWork() && !monitored.getAndSet(true));
    }

    @SuppressWarnings("ReferenceEquality")
    private void tickUntilIdle() {
        MessageFuture<?> oldest = null;
        long nextCheck = System.nanoTime() + MessageWait.CHECK_NANOS;
        for (int idle = 0; hasWork() || (idle < IDLE_TICKS && !isOver()); ) {
            if (isOver()) {
                failAll();
            } else if (System.nanoTime() - nextCheck >= 0) {
                nextCheck = System.nanoTime() + MessageWait.CHECK_NANOS;
                cancelHopeless();
            }
            MessageFuture<?> before = oldest;
            oldest = oldestUnpublished();
            if (oldest != null && (publishers.get() == 0 || oldest == before)) {
                publishers.incrementAndGet();
                threads.execute(this::publish);
            }
            idle = oldest == null ? Math.min(idle + 1, IDLE_TICKS) : 0;
            pause(idle == IDLE_TICKS && hasWork());
        }
    }

    private @Nullable MessageFuture<?> oldestUnpublished() {
        MessageFuture<?> oldest;
        while ((oldest = ended.peek()) != null && oldest.isClaimed()) {
            ended.remove(oldest);
        }
        return oldest;
    }

    private void pause(boolean sleep) {
        if (sleep) {
            sleepingMonitor = Thread.currentThread();
        }
        Threads.park(sleep && ended.isEmpty() && !isOver() ? MessageWait.CHECK_NANOS : TICK_NANOS);
        sleepingMonitor = null;
    }

    private boolean hasWork() {
        return !pending.isEmpty() || !ended.isEmpty();
    }

    private void cancelHopeless() {
        for (MessageFuture<?> future : pending) {
            future.call.cancelIfHopeless();
        }
    }

    /** Once {@code check} has thrown, nothing in progress context uses the calls' memory any more. */
    private void failAll() {
        try {
            job.check();
        } catch (RuntimeException cause) {
            jobEnd = cause;
            for (MessageFuture<?> future : pending) {
                remove(future);
                ended.add(future);
            }
        }
    }
}
