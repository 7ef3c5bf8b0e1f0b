package org.jmca.core.message;

import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jmca.core.profile.Activity;
import org.jmca.core.profile.Call;
import org.jmca.core.progress.DrivenFuture;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pml.MessageRequest.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * The future of an async send or receive. Its call ends in progress context, where callbacks must not run. So it is
 * completed later: by a thread that waits for it or asks about it, or else by the {@link FutureCompleter}.
 */
final class MessageFuture<R extends @Nullable Object> extends DrivenFuture<R> {
    final MessageCall call;

    private final Messenger messenger;
    private final Function<MessageCall, R> result;
    private final AtomicInteger drivers = new AtomicInteger(1);
    private final AtomicBoolean claimed = new AtomicBoolean();

    /** Its maker counts as driving it until {@link #started}. */
    MessageFuture(Messenger messenger, MessageCall call, Function<MessageCall, R> result) {
        this.messenger = messenger;
        this.call = call;
        this.result = result;
        call.request.runAtEnd(this::onEnd);
    }

    MessageFuture<R> started() {
        showTo(messenger.job.profiler());
        if (call.isPending()) {
            messenger.completer.add(this);
        }
        stopDriving();
        return this;
    }

    /** Polls once, since a program that tests in a loop would otherwise wait for a progress thread to get a core. */
    @Override
    public boolean isDone() {
        if (call.isPending()) {
            drive(0, false);
        } else {
            publish(null);
        }
        return super.isDone();
    }

    /** Succeeds on a receive that no message has matched, and on nothing else. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (call.kind != MessageCall.Kind.SEND && call.isPending()) {
            call.cancel(CancellationException::new);
        }
        publishIfEnded();
        return isCancelled();
    }

    @Override
    public Activity activity() {
        return Activity.MESSAGE;
    }

    @Override
    public void describe(Call wait) {
        call.describe(wait);
    }

    @Override
    public long bytesReceived() {
        return call.bytesReceived();
    }

    @Override
    protected void drive(long timeoutNanos, boolean interruptible) {
        drivers.incrementAndGet();
        messenger.completer.onDriven();
        try (Call timed = call.time(false)) {
            awaitEnd(timeoutNanos, interruptible);
            call.countArrival(timed);
        } catch (RuntimeException jobStopped) {
            // The completer fails the future, once the call's memory is out of use.
        } finally {
            stopDriving();
        }
    }

    /** Completes the future with the call's outcome, or with a failure if the job's end has left it pending. */
    void publish(@Nullable RuntimeException jobEnd) {
        if (claimed.getAndSet(true)) {
            awaitResult();
            return;
        }
        try {
            messenger.completer.remove(this);
            call.release();
            if (call.request.outcome() == Outcome.DONE) {
                succeed(result.apply(call));
            } else {
                fail(Objects.requireNonNullElse(call.failure(), jobEnd));
            }
        } catch (Error e) {
            messenger.job.cutShortBy = e;
            fail(messenger.job.cutShort());
        }
    }

    boolean isClaimed() {
        return claimed.get();
    }

    private void awaitEnd(long timeoutNanos, boolean interruptible) {
        Progress progress = messenger.progress;
        Thread thread = Thread.currentThread();
        long start = System.nanoTime();
        long left = timeoutNanos;
        for (long wait = ProgressEngine.POLLING; call.isPending() && left >= 0; ) {
            if (interruptible && thread.isInterrupted()) {
                return;
            }
            wait = progress.shouldPark(wait)
                    ? progress.watch(
                            wait, call, () -> !call.isPending() || (interruptible && thread.isInterrupted()), left)
                    : progress.idle(wait, call);
            left = timeoutNanos == Progress.FOREVER ? left : timeoutNanos - (System.nanoTime() - start);
        }
    }

    /** Either this sees the call's end, or {@link #onEnd} sees no driver. */
    private void stopDriving() {
        drivers.decrementAndGet();
        publishIfEnded();
    }

    private void publishIfEnded() {
        if (!call.isPending()) {
            publish(null);
        }
    }

    private void onEnd() {
        if (drivers.get() == 0) {
            messenger.completer.onEnd(this);
        }
    }

    /** The thread that has claimed it sets the result at once, before any callback runs. */
    private void awaitResult() {
        while (!super.isDone() && messenger.job.cutShortBy == null) {
            Thread.yield();
        }
    }
}
