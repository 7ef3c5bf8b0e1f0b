package org.jmca.core.profile;

import java.util.Objects;
import java.util.regex.Pattern;
import org.jmca.core.profile.Votes.Evidence;
import org.jspecify.annotations.Nullable;

/**
 * The part of one wait in which its PE had async calls pending and did no work. That is waiting whatever the thread is
 * blocked on: a promise that a callback finds in a map, a latch, or a future whose sources the JVM hides.
 */
final class Standstill {
    /** A thread that has been woken may need this long to get a core, and seems blocked till then. */
    static final long WAKE_UP_NANOS = 10_000_000;

    /** On a crowded host it may need longer. A long standstill allows for that with this part of its length. */
    private static final int SLACK_SHARE = 4;

    /** A pause of the whole JVM takes time, but no looks. */
    private static final int SLACK_LOOKS = 3;

    /** Such as an executor's {@code close}, a task's {@code get} and a thread's {@code join}. */
    private static final Pattern WAIT_FOR_THREADS = Pattern.compile("Executor|(Pool|Task|Thread)\\.");

    private long nanos;
    private long since;
    private long until;
    private boolean lasts;
    private Evidence checked = Evidence.UNCHECKED;
    private @Nullable WatchedCall endedBy;
    private @Nullable WatchedCall firstEnded;
    private int looksSinceEnd;

    static boolean isForThreads(Place place) {
        return WAIT_FOR_THREADS.matcher(place.call()).find();
    }

    long nanos() {
        return nanos;
    }

    long since() {
        return since;
    }

    long until() {
        return until;
    }

    /** The call after whose end the PE went on, if there is one. */
    @Nullable
    WatchedCall endedBy() {
        return endedBy;
    }

    /** Whether it seemed to go on after a call's end. */
    boolean outlivedCall() {
        return !Objects.equals(firstEnded, endedBy);
    }

    /** Notes that the PE has stood still since the last look. */
    void extend(long from, long now) {
        since = nanos == 0 ? from : since;
        nanos += Math.max(0, now - from);
        until = now;
        lasts = true;
        if (endedBy != null && ++looksSinceEnd > SLACK_LOOKS && now - endedBy.end > slack()) {
            endedBy = null;
        }
    }

    /** Whether it held at the last look. */
    boolean lasts() {
        return lasts;
    }

    /**
     * Notes whether a look has found any thread waking. A wait for local work seems to stand still too, but only while
     * a pool's thread or the waiting one lacks a core.
     */
    void noteCheck(boolean allAtRest) {
        checked = allAtRest || isProven() ? Evidence.PROVEN : Evidence.DOUBTFUL;
    }

    boolean isProven() {
        return checked == Evidence.PROVEN;
    }

    /** Notes that the last call's end has not ended the wait. */
    void clearEndedBy() {
        endedBy = null;
    }

    /** Drops the part before that time. */
    void beginAt(long start) {
        since = Math.clamp(start, since, Math.max(since, until));
        nanos = Math.min(nanos, Math.max(0, until - since));
    }

    void interrupt() {
        lasts = false;
    }

    /** Notes the last call that has ended since the last look. A moment's work before that does not hide it. */
    void noteEnded(@Nullable WatchedCall call) {
        if (call != null && (lasts || (endedBy == null && nanos > 0 && call.end - until < moment()))) {
            endedBy = call;
            firstEnded = firstEnded == null ? call : firstEnded;
            looksSinceEnd = 0;
        }
    }

    /** Notes that the wait is over. */
    void end(long resumed) {
        if (lasts && resumed > until) {
            extend(until, resumed);
        }
    }

    boolean takesMostOf(long waitNanos) {
        return 2 * nanos > waitNanos;
    }

    /** Whether a wait that no call has ended may still be for one, and is not plainly for the PE's own threads. */
    boolean suggestsLateCall(Place place, long waitNanos) {
        return takesMostOf(waitNanos) && !isForThreads(place);
    }

    /**
     * @param mayHaveTimedOut false if the wait is known to have got what it was for
     * @param expectsCall false if a timeout would more likely be a heartbeat's pause
     */
    Evidence evidence(Place place, long waitNanos, boolean mayHaveTimedOut, boolean expectsCall) {
        if (endedBy != null && nanos > 0) {
            return checked;
        }
        if (!mayHaveTimedOut || !suggestsLateCall(place, waitNanos)) {
            return Evidence.NONE;
        }
        return expectsCall ? checked : Evidence.DOUBTFUL;
    }

    private long moment() {
        return Math.min(nanos / SLACK_SHARE, PlatformThreads.STARVED_NANOS);
    }

    private long slack() {
        return Math.max(moment(), WAKE_UP_NANOS);
    }
}
