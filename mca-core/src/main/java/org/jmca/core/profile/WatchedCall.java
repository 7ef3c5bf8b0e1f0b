package org.jmca.core.profile;

import org.jspecify.annotations.Nullable;

/** An async call that has started during a recording. Its future tells the profiler through this what happens. */
public final class WatchedCall {
    final AsyncCall call;
    final long start = System.nanoTime();

    /** The thread that started it, itself or in a callback of another call's. */
    final Waiter owner;

    final boolean startedInCallback;

    /** When a future with dependents was about to be completed. Its completer writes it, under the monitor. */
    long end;

    /** The tally's monitor guards it. */
    boolean callbacksRan;

    /** Whether its end has been found to end a wait of its owner's. The tally's monitor guards it. */
    boolean wokeOwner;

    private final Tally tally;

    WatchedCall(Tally tally, AsyncCall call, Waiter owner, boolean startedInCallback) {
        this.tally = tally;
        this.call = call;
        this.owner = owner;
        this.startedInCallback = startedInCallback;
    }

    /** Runs the code that completes the future. Calls that its callbacks start get the same owner. */
    public void complete(Runnable completion) {
        Call completer = beginCompletion();
        if (completer == null) {
            completion.run();
            return;
        }
        Waiter outer = completer.worksFor;
        try {
            completer.worksFor = owner;
            completion.run();
        } finally {
            completer.worksFor = outer;
        }
        if (end != 0) {
            endCompletion();
        }
    }

    /**
     * Notes that a thread has driven the call to its end. If it then blocks until the future is done, that is no new
     * wait.
     */
    public void joined() {
        if (owner.own.thread.equals(Thread.currentThread())) {
            synchronized (tally) {
                tally.waiters.remove(this);
            }
        }
    }

    /** Returns the current thread's call, or null if the heap is full: the profile then loses a wait. */
    private @Nullable Call beginCompletion() {
        synchronized (tally) {
            try {
                noteArrival();
                if (call.hasDependents()) {
                    tally.waiters.beforeCompletion(this);
                }
                return tally.callOf(Thread.currentThread());
            } catch (OutOfMemoryError noRoom) {
                return null;
            } finally {
                tally.waiters.remove(this);
            }
        }
    }

    private void endCompletion() {
        synchronized (tally) {
            callbacksRan = true;
            try {
                tally.waiters.afterCompletion();
            } catch (OutOfMemoryError noRoom) {
                // The profile loses a wait, and the call has still succeeded.
            }
        }
    }

    private void noteArrival() {
        if (call.activity() == Activity.COLLECTIVE) {
            Call part = Call.ofWait(tally, owner.own.thread, call, start, 0);
            if (part.sequence != Call.NO_COLLECTIVE) {
                tally.asyncCollectives.addArrival(part, System.nanoTime());
            }
        }
    }
}
