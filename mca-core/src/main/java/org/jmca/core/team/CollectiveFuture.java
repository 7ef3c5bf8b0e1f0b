package org.jmca.core.team;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The future of an async collective. A thread that waits for it drives the collective. Only the collective's end
 * completes it, since until then its memory is in use.
 */
final class CollectiveFuture extends CompletableFuture<Void> {
    private final Exchanges call;
    private final Runnable onEnd;
    private final AsyncQueue queue;

    /** Where the application started the collective. The thread that finds a failure has none of its frames. */
    private final Throwable origin = new Throwable();

    /** Completed when this future's thread is about to complete it. No application code depends on it. */
    private final CompletableFuture<@Nullable Void> publishing = new CompletableFuture<>();

    private volatile @Nullable CollectiveFuture previous;
    private volatile @Nullable Throwable failure;
    private volatile boolean ended;

    CollectiveFuture(Exchanges call, Runnable onEnd, AsyncQueue queue, @Nullable CollectiveFuture previous) {
        this.call = call;
        this.onEnd = onEnd;
        this.queue = queue;
        this.previous = previous;
    }

    Exchanges call() {
        return call;
    }

    boolean hasEnded() {
        return ended;
    }

    /**
     * Completing runs callbacks, so another thread does it. That thread starts only once the previous future's is at
     * work: else a burst of ends would make a crowd of threads, each spinning on the one before.
     */
    void end(@Nullable Throwable cause) {
        onEnd.run();
        if (cause != null) {
            showOrigin(cause);
        }
        failure = cause;
        ended = true;
        CollectiveFuture before = previous;
        if (before == null) {
            queue.driver().execute(this::publish);
        } else {
            var _ = before.publishing.thenRunAsync(this::publish, queue.driver()::execute);
        }
    }

    /** Waits, after the end, until the future is done. It does not wait for callbacks. */
    void settle() {
        while (!isDone()) {
            Thread.yield();
        }
    }

    /** Puts the frames that started the collective in the place of those of the thread that happened to drive it. */
    private void showOrigin(Throwable cause) {
        Stream<StackTraceElement> inCollective = Arrays.stream(cause.getStackTrace())
                .takeWhile(frame -> !frame.getClassName().equals(AsyncQueue.class.getName()));
        cause.setStackTrace(Stream.concat(inCollective, Arrays.stream(origin.getStackTrace()))
                .toArray(StackTraceElement[]::new));
    }

    private void publish() {
        CollectiveFuture before = previous;
        if (before != null) {
            before.settle();
            previous = null;
        }
        publishing.complete(null);
        Throwable cause = failure;
        if (cause == null) {
            super.complete(null);
        } else {
            super.completeExceptionally(cause);
        }
    }

    @Override
    public Void join() {
        queue.driveUntil(this, Long.MAX_VALUE, false);
        return super.join();
    }

    @Override
    public Void get() throws InterruptedException, ExecutionException {
        queue.driveUntil(this, Long.MAX_VALUE, true);
        return super.get();
    }

    @Override
    public Void get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        queue.driveUntil(this, unit.toNanos(timeout), true);
        return ended ? super.get() : super.get(0, unit);
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new CompletableFuture<>();
    }

    /** Refused: the other members are in the collective. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return false;
    }

    @Override
    public boolean complete(@Nullable Void value) {
        return false;
    }

    @Override
    public boolean completeExceptionally(Throwable cause) {
        return false;
    }

    /** Times out a copy, since this future cannot be completed early. */
    @Override
    public CompletableFuture<Void> orTimeout(long timeout, TimeUnit unit) {
        return copy().orTimeout(timeout, unit);
    }

    @Override
    public CompletableFuture<Void> completeOnTimeout(@Nullable Void value, long timeout, TimeUnit unit) {
        return copy().completeOnTimeout(null, timeout, unit);
    }

    @Override
    public CompletableFuture<Void> completeAsync(Supplier<? extends Void> supplier, Executor executor) {
        throw refusal();
    }

    @Override
    public void obtrudeValue(@Nullable Void value) {
        throw refusal();
    }

    @Override
    public void obtrudeException(Throwable cause) {
        throw refusal();
    }

    private static UnsupportedOperationException refusal() {
        return new UnsupportedOperationException("only the end of its collective completes this future");
    }
}
