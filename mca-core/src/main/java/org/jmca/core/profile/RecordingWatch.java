package org.jmca.core.profile;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Passes on whether any recording runs, and never an older answer after a newer one. Asking under this monitor could
 * deadlock: that takes Flight Recorder's lock, which a thread that reports a change may hold already.
 */
final class RecordingWatch {
    private final BooleanSupplier anyRuns;
    private final Consumer<Boolean> follower;
    private final AtomicLong questions = new AtomicLong();
    private long newestAnswered;

    RecordingWatch(BooleanSupplier anyRuns, Consumer<Boolean> follower) {
        this.anyRuns = anyRuns;
        this.follower = follower;
    }

    /** When this returns, the follower has an answer that is no older than this call. */
    void refresh() {
        long question = questions.incrementAndGet();
        boolean answer = anyRuns.getAsBoolean();
        synchronized (this) {
            if (question > newestAnswered) {
                newestAnswered = question;
                follower.accept(answer);
            }
        }
    }
}
