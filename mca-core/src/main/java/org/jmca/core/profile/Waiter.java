package org.jmca.core.profile;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Times one thread's waits for futures that depend on its async calls, such as {@code allOf(a, b).join()}. Those run
 * none of the library's code, so others look at the thread: whoever completes one of its calls, and the ticks of
 * {@link Waiters}. The processor time that it has used between two looks tells when it stopped or went on.
 *
 * <p>The JDK does not tell which future a thread waits for. So a wait counts until the last of the thread's calls with
 * dependents that ended during it, or until it timed out with such a call pending. The tally's monitor guards this.
 */
public final class Waiter {
    private final Tally tally;
    private final Call own;
    private final SequencedSet<AsyncCall> pending = new LinkedHashSet<>();
    private volatile boolean watched;
    private volatile @Nullable FutureWait wait;
    private long lookedAt;
    private long cpuAtLook;

    /** When the newest {@code orTimeout} expires. */
    private long deadline;

    Waiter(Tally tally, Call own) {
        this.tally = tally;
        this.own = own;
        this.deadline = System.nanoTime();
    }

    /** Runs the code that completes a call's future. Calls that its callbacks start become this thread's too. */
    public void complete(AsyncCall call, Runnable completion) {
        try {
            noteEnd(call);
            tally.waiters.runFor(this, completion);
        } finally {
            remove(call);
        }
    }

    /** Notes that the current thread has joined the call's own future, which is timed as any call is. */
    public void joined(AsyncCall call) {
        if (own.thread.equals(Thread.currentThread())) {
            remove(call);
        }
    }

    /** Notes that a copy of a call's future times out after so long. */
    public void expiresIn(long nanos) {
        synchronized (tally) {
            look(); // A wait that has just ended is judged by the old deadline.
            deadline = lookedAt + nanos;
        }
    }

    void add(AsyncCall call) {
        synchronized (tally) {
            if (!watched) {
                look();
                watched = true;
                tally.waiters.watch(this);
            }
            pending.add(call);
        }
    }

    /** On the thread itself. It keeps a wait from reaching into the call. */
    void beforeCall() {
        if (wait != null) {
            synchronized (tally) {
                look();
            }
        }
    }

    /** On the thread itself. It keeps the next wait from reaching back into the call. */
    void afterCall() {
        if (watched) {
            synchronized (tally) {
                look();
            }
        }
    }

    /** Looks at the thread, and returns whether it is still to be watched. */
    boolean tick() {
        FutureWait current = look();
        if (current != null) {
            current.findPlace();
        }
        watched = current != null || !pending.isEmpty();
        return watched;
    }

    boolean isInWait() {
        return wait != null;
    }

    /** The wait that the thread is in, if it is for its calls as far as one can tell yet. */
    Optional<Call> unfinished() {
        FutureWait current = look();
        return current == null ? Optional.empty() : awaited().map(current::asUnfinished);
    }

    private void noteEnd(AsyncCall call) {
        if (call.hasDependents()) {
            synchronized (tally) {
                FutureWait current = pending.contains(call) ? look() : null;
                if (current != null) {
                    current.lastsUntil(lookedAt, call);
                }
            }
        }
    }

    private void remove(AsyncCall call) {
        synchronized (tally) {
            pending.remove(call);
        }
    }

    /** Ends the wait that the thread has left, and returns the one that it is in. */
    private @Nullable FutureWait look() {
        Object blocker = own.inProgress ? null : Threads.futureBlockerOf(own.thread);
        long cpu = ThreadClock.nanosOf(own.thread);
        long now = System.nanoTime();
        boolean hasClock = cpu != ThreadClock.UNKNOWN && cpuAtLook != ThreadClock.UNKNOWN;
        long ran = hasClock ? Math.clamp(cpu - cpuAtLook, 0, Math.max(0, now - lookedAt)) : 0;
        FutureWait current = wait;
        if (current != null && !current.isOn(blocker)) {
            wait = null;
            end(current, hasClock && blocker == null ? now - ran : lookedAt);
        }
        if (wait == null && blocker != null && !pending.isEmpty()) {
            wait = new FutureWait(tally, own.thread, blocker, lookedAt + ran);
        }
        lookedAt = now;
        cpuAtLook = cpu;
        return wait;
    }

    private void end(FutureWait ended, long resumed) {
        if (ended.mayHaveTimedOut(resumed, deadline)) {
            awaited().ifPresent(call -> ended.lastsUntil(resumed, call));
        }
        if (!tally.waiters.isClosed()) {
            ended.record(resumed); // Else it would get into the next recording.
        }
    }

    /** The newest, since an old one is more likely a listener that stays for the whole job. */
    private Optional<AsyncCall> awaited() {
        return pending.reversed().stream().filter(AsyncCall::hasDependents).findFirst();
    }
}
