package org.jmca.core.profile;

import org.jspecify.annotations.Nullable;

/** An async call that has started during a recording. Its future tells the profiler through this what happens. */
public final class WatchedCall {
    final AsyncCall call;
    final long start = System.nanoTime();

    /** The tally's monitor guards it. */
    boolean hasEnded;

    private final Tally tally;
    private final Waiter owner;

    /** A wait for a future that is derived from the call's. */
    public interface StageWait extends AutoCloseable {
        @Override
        void close();
    }

    WatchedCall(Tally tally, AsyncCall call, Waiter owner) {
        this.tally = tally;
        this.call = call;
        this.owner = owner;
    }

    /** Runs the code that completes the future. Calls that its callbacks start belong to the same thread as this. */
    public void complete(Runnable completion) {
        FutureWait wait = null;
        try {
            wait = beginCompletion();
            tally.waiters.runFor(owner, completion);
        } finally {
            synchronized (tally) {
                owner.pending.remove(this);
                if (wait != null) {
                    wait.endCompletion();
                }
            }
        }
    }

    /** Notes that a thread has joined the call's own future, which is timed as any call is. */
    public void joined() {
        if (owner.own.thread.equals(Thread.currentThread())) {
            synchronized (tally) {
                owner.pending.remove(this);
            }
        }
    }

    /** Notes that the current thread begins to wait for a future that is derived from the call's. */
    public StageWait joinStage() {
        Waiter waiter = tally.ownWaiter();
        setStage(waiter, this);
        return () -> setStage(waiter, null);
    }

    private void setStage(Waiter waiter, @Nullable WatchedCall stage) {
        synchronized (tally) {
            waiter.look();
            waiter.joinedStage = hasEnded ? null : stage;
        }
    }

    private @Nullable FutureWait beginCompletion() {
        synchronized (tally) {
            hasEnded = true;
            if (call.activity() == Activity.COLLECTIVE) {
                tally.asyncCollectives.addArrival(
                        Call.ofWait(tally, owner.own.thread, start).waitsFor(call), start);
            }
            FutureWait wait = call.hasDependents() && owner.pending.contains(this) ? tally.waiters.waitOf(owner) : null;
            if (wait != null) {
                wait.beginCompletion(this);
            }
            return wait;
        }
    }
}
