package org.jmca.core.progress;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jmca.core.profile.WatchedCall;
import org.jspecify.annotations.Nullable;

/** A future that is derived from an async call's during a recording. It tells the profiler who waits for it. */
final class StageFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final WatchedCall source;

    StageFuture(WatchedCall source) {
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
        return isDone() ? null : source.joinStage();
    }
}
