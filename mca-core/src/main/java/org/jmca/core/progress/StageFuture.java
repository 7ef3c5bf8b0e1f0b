package org.jmca.core.progress;

import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jmca.core.profile.WatchedCall;
import org.jspecify.annotations.Nullable;

/** A future that is derived from an async call's during a recording. It tells the profiler who waits for it. */
final class StageFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    /** Weak, since a stage that the application keeps must not keep the call's memory. */
    private final WeakReference<WatchedCall> source;

    StageFuture(WeakReference<WatchedCall> source) {
        this.source = source;
    }

    @Override
    public T join() {
        try (var _ = beginWait()) {
            return super.join();
        }
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        try (var _ = beginWait()) {
            return super.get();
        }
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        try (var _ = beginWait()) {
            return super.get(timeout, unit);
        }
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new StageFuture<>(source);
    }

    private WatchedCall.@Nullable StageWait beginWait() {
        WatchedCall call = source.get();
        return call == null || isDone() ? null : call.joinStage();
    }
}
