package org.jmca.core.team;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import org.jmca.core.collective.Operation;
import org.jmca.core.profile.Call;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** One team's outstanding async collectives. They run one at a time, in order, on whichever thread has a moment. */
final class AsyncQueue {
    private final Exchange exchange;
    private final Queue<CollectiveFuture> queue = new ConcurrentLinkedQueue<>();
    private final ReentrantLock driving = new ReentrantLock();

    /** The newest future, until a thread that starts collectives has seen it done. */
    private volatile @Nullable CollectiveFuture newest;

    private @Nullable Step step;
    private @Nullable Operation operation;
    private @Nullable Runnable whenEmpty;

    AsyncQueue(Exchange exchange) {
        this.exchange = exchange;
    }

    CompletableFuture<Void> add(Exchanges call, Runnable ended) {
        CollectiveFuture future = new CollectiveFuture(call, ended, this, newest);
        future.showTo(exchange.services.job().profiler());
        newest = future;
        queue.add(future);
        exchange.services.driver().adopt(this);
        return future;
    }

    /** Waits until all futures so far are done. */
    void drain() {
        CollectiveFuture last = newest;
        if (last != null) {
            if (!last.hasEnded()) {
                driveUntil(last, Long.MAX_VALUE, false);
            }
            last.settle();
            newest = null;
        }
    }

    /** Runs the code once the queue is empty, which may be now. Nothing is added afterwards. */
    void whenEmpty(Runnable code) {
        driving.lock();
        try {
            if (queue.isEmpty()) {
                code.run();
            } else {
                whenEmpty = code;
            }
        } finally {
            driving.unlock();
        }
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    /** Drives the queue until that future's collective has ended, the time is up or, if asked, an interrupt. */
    void driveUntil(CollectiveFuture future, long timeoutNanos, boolean interruptible) {
        try (Call call = exchange.profile.beginAsync()) {
            drive(future, timeoutNanos, interruptible);
            if (call != null) {
                future.describe(call);
            }
        }
    }

    private void drive(CollectiveFuture future, long timeoutNanos, boolean interruptible) {
        long start = System.nanoTime();
        for (long wait = Progress.START; !future.hasEnded(); ) {
            if (advance()) {
                wait = Progress.START;
            } else if (System.nanoTime() - start >= timeoutNanos
                    || (interruptible && Thread.currentThread().isInterrupted())) {
                return;
            } else {
                wait = driver().idle(wait, exchange);
            }
        }
    }

    /** Goes on as far as possible, and returns whether anything happened. */
    boolean advance() {
        if (queue.isEmpty() || !driving.tryLock()) {
            return false;
        }
        boolean worked = false;
        try {
            CollectiveFuture head = queue.peek();
            worked = head != null && advance(head);
        } finally {
            driving.unlock();
        }
        exchange.services.progress().flush();
        return worked;
    }

    TeamProfile profile() {
        return exchange.profile;
    }

    AsyncDriver driver() {
        return exchange.services.driver();
    }

    private boolean advance(CollectiveFuture head) {
        try {
            if (step == null) {
                exchange.services.job().check();
                operation = head.call.begin();
                step = Step.NOTHING; // From here on the others may be in the collective with this member.
                step = exchange.start(operation);
            }
            Step.State state = step.advance();
            if (state == Step.State.DONE) {
                step = null;
                exchange.end(operation);
                if (!head.call.proceed()) {
                    end(head, null);
                }
            } else {
                exchange.services.job().check();
                exchange.checkDepartures();
            }
            return state != Step.State.WAITING;
        } catch (RuntimeException | Error e) {
            end(head, step == null ? e : abandon(e));
            return true;
        }
    }

    /** Gives up a collective half way, and returns what its future fails with. */
    private Throwable abandon(Throwable thrown) {
        try {
            exchange.abandon(thrown);
            return thrown;
        } catch (RuntimeException jobEnded) {
            return jobEnded;
        }
    }

    private void end(CollectiveFuture head, @Nullable Throwable failure) {
        step = null;
        operation = null;
        head.call.release();
        queue.remove();
        if (whenEmpty != null && queue.isEmpty()) {
            whenEmpty.run();
            whenEmpty = null;
        }
        head.lastExchange = exchange.begun() - 1;
        head.end(failure);
    }
}
