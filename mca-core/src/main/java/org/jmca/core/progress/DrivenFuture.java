package org.jmca.core.progress;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jmca.core.profile.AsyncCall;
import org.jmca.core.profile.Profiler;
import org.jmca.core.profile.WatchedCall;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * The future of an async call. A thread that waits for it drives progress. Only the call's end completes it, since
 * until then the call's memory is in use.
 */
public abstract class DrivenFuture<T extends @Nullable Object> extends CompletableFuture<T> implements AsyncCall {
    /** Null unless a recording ran when the call started. It is written before any other thread gets this future. */
    private @Nullable WatchedCall watched;

    /** Drives progress until the call ends, the time is up or, if allowed, the thread is interrupted. */
    protected abstract void drive(long timeoutNanos, boolean interruptible);

    /** Whether the call has ended, and another thread is about to complete this. A timeout is then ignored. */
    protected boolean isAsGoodAsDone() {
        return false;
    }

    /** Lets the profiler time the waits for futures that depend on this one. */
    public final void showTo(Profiler profiler) {
        watched = profiler.watch(this);
    }

    protected final void succeed(T value) {
        try {
            if (watched != null) {
                watched.complete(() -> super.complete(value));
            }
        } finally {
            super.complete(value); // Also if the profiler has found the heap full.
        }
    }

    protected final void fail(Throwable cause) {
        try {
            if (watched != null) {
                watched.complete(() -> super.completeExceptionally(cause));
            }
        } finally {
            super.completeExceptionally(cause);
        }
    }

    @Override
    public T join() {
        driveToEnd(false);
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        driveToEnd(true);
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long start = System.nanoTime();
        long nanos = Math.max(0, unit.toNanos(timeout));
        drive(nanos, true);
        if (isAsGoodAsDone()) {
            noteJoined();
            return super.get();
        }
        return super.get(nanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return false;
    }

    @Override
    public boolean complete(@Nullable T value) {
        return false;
    }

    @Override
    public boolean completeExceptionally(Throwable cause) {
        return false;
    }

    /** Times out a copy, since this future cannot be completed early. */
    @Override
    public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
        return copy().orTimeout(timeout, unit);
    }

    @Override
    public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
        return copy().completeOnTimeout(value, timeout, unit);
    }

    @Override
    public CompletableFuture<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
        throw refusal();
    }

    @Override
    public void obtrudeValue(T value) {
        throw refusal();
    }

    @Override
    public void obtrudeException(Throwable cause) {
        throw refusal();
    }

    private void driveToEnd(boolean interruptible) {
        drive(Progress.FOREVER, interruptible);
        if (!(interruptible && Thread.currentThread().isInterrupted())) {
            noteJoined();
        }
    }

    private void noteJoined() {
        if (watched != null) {
            watched.joined();
        }
    }

    private static UnsupportedOperationException refusal() {
        return new UnsupportedOperationException("only the end of its call completes this future");
    }
}
