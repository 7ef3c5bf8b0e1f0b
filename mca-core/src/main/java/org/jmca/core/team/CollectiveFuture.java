package org.jmca.core.team;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jmca.core.profile.Activity;
import org.jmca.core.profile.Call;
import org.jmca.core.progress.DrivenFuture;
import org.jspecify.annotations.Nullable;

/** The future of an async collective. A thread that waits for it drives the collective. */
final class CollectiveFuture extends DrivenFuture<Void> {
    final Exchanges call;

    /** For the profiler, once it has ended: the number of its last exchange, and how long it took. */
    long lastExchange;

    long nanos;

    private final long start = System.nanoTime();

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

    boolean hasEnded() {
        return ended;
    }

    boolean hasFailed() {
        return failure != null;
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
        nanos = System.nanoTime() - start;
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

    @SuppressWarnings("NullAway") // A future of Void is completed with null.
    private void publish() {
        CollectiveFuture before = previous;
        if (before != null) {
            before.settle();
            previous = null;
        }
        publishing.complete(null);
        Throwable cause = failure;
        if (cause == null) {
            succeed(null);
        } else {
            fail(cause);
        }
    }

    @Override
    public Activity activity() {
        return Activity.COLLECTIVE;
    }

    @Override
    public void describe(Call wait) {
        queue.profile().describe(wait, this);
    }

    @Override
    protected void drive(long timeoutNanos, boolean interruptible) {
        queue.driveUntil(this, timeoutNanos, interruptible);
    }

    @Override
    protected boolean isAsGoodAsDone() {
        return ended;
    }
}
