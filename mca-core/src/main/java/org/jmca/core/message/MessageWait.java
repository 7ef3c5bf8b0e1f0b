package org.jmca.core.message;

import java.util.concurrent.TimeUnit;
import org.jmca.core.message.MessageCall.Kind;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.spi.job.Progress;

/** How a thread waits for a blocking call. A wait that must end early cancels its call, and lasts until that has ended. */
record MessageWait(Messenger messenger, Progress progress, Messenger.Space space) {
    /** How often a long wait looks whether it can still end. */
    static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    void await(MessageCall call, long timeoutNanos, boolean interruptible) {
        long start = timeoutNanos == Progress.FOREVER ? 0 : System.nanoTime();
        try {
            // Only polling can end this wait, so it skips the spinning that would see a neighbour's store.
            for (long wait = ProgressEngine.POLLING; call.isPending(); ) {
                if (progress.shouldPark(wait)) {
                    awaitParked(call, wait, start, timeoutNanos, interruptible);
                    return;
                }
                wait = progress.idle(wait, call);
                giveUpIfDue(call, start, timeoutNanos, interruptible);
            }
        } catch (RuntimeException jobStopped) {
            call.request.cancel();
            throw jobStopped;
        }
    }

    private void awaitParked(MessageCall call, long state, long start, long timeoutNanos, boolean interruptible) {
        Thread thread = Thread.currentThread();
        call.request.wakeAtEnd(thread);
        try (SendCycles.Stall stall = call.kind == Kind.SEND ? messenger.cycles.stall(call, space) : null) {
            long period = stall == null ? CHECK_NANOS : Math.min(CHECK_NANOS, stall.period());
            long nextCheck = System.nanoTime() + period;
            for (long wait = state; call.isPending(); ) {
                long left = giveUpIfDue(call, start, timeoutNanos, interruptible);
                boolean heedsInterrupt = interruptible && call.reason == null;
                wait = progress.park(
                        wait,
                        call,
                        () -> !call.isPending() || (heedsInterrupt && thread.isInterrupted()),
                        Math.min(left, period));
                if (timeoutNanos == Progress.FOREVER && System.nanoTime() - nextCheck >= 0) {
                    nextCheck = System.nanoTime() + period;
                    call.cancelIfHopeless();
                    if (stall != null) {
                        stall.searchIfDue();
                    }
                }
            }
        } finally {
            call.request.wakeAtEnd(null);
        }
    }

    /** Returns how long the wait may yet sleep. Once a message has matched, cancelling does nothing. */
    private long giveUpIfDue(MessageCall call, long start, long timeoutNanos, boolean interruptible) {
        if (interruptible && Thread.currentThread().isInterrupted() && call.reason == null) {
            call.cancel(() -> messenger.job.error("interrupted while waiting for " + call));
        }
        long left = timeoutNanos == Progress.FOREVER ? timeoutNanos : timeoutNanos - (System.nanoTime() - start);
        if (left <= 0) {
            call.request.cancel();
            return Progress.FOREVER;
        }
        return left;
    }
}
