package org.jmca.core.profile;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The part of one wait in which its PE had async calls pending and did no work. That is waiting whatever the thread is
 * blocked on: a promise that a callback finds in a map, a latch, or a future whose sources the JVM hides.
 */
final class Standstill {
    /** A thread that has been woken may need this long to get a core, and seems blocked till then. */
    private static final long WAKE_UP_NANOS = 10_000_000;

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
    private boolean confirmed;
    private @Nullable WatchedCall endedBy;
    private @Nullable WatchedCall firstEnded;
    private int looksSinceEnd;
    private boolean mayHaveTimedOut;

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

    /**
     * Notes that a look has found no thread waking. A wait for local work seems to stand still too, but only while a
     * pool's thread or the waiting one lacks a core.
     */
    void confirm() {
        confirmed = true;
    }

    boolean isConfirmed() {
        return confirmed;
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
    void end(long resumed, boolean maybeByTimeout) {
        mayHaveTimedOut = maybeByTimeout;
        if (lasts && resumed > until) {
            extend(until, resumed);
        }
    }

    /** Whether it takes most of a wait that no call has ended, and that is not plainly for the PE's own threads. */
    boolean suggestsLateCall(Place place, long waitNanos) {
        return 2 * nanos > waitNanos && !WAIT_FOR_THREADS.matcher(place.call()).find();
    }

    private long moment() {
        return Math.min(nanos / SLACK_SHARE, PlatformThreads.STARVED_NANOS);
    }

    private long slack() {
        return Math.max(moment(), WAKE_UP_NANOS);
    }

    private boolean explains(Place place, long waitNanos) {
        return endedBy != null || (mayHaveTimedOut && suggestsLateCall(place, waitNanos));
    }

    /**
     * A call may end by chance while a thread wakes for local work. So a standstill that is short or unconfirmed counts
     * only at a line whose waits are often explained by confirmed ones. Each wait has one vote, since on a crowded host
     * the few with a slow wake-up take most of the time.
     */
    static final class History {
        private static final double LEAST_SHARE = 0.25;

        /** For each line, how far its standstills are ahead of that share of its waits. */
        private final Map<Place, Double> leads = new HashMap<>();

        /** Adds a wait that has ended, and returns whether its standstill counts. */
        boolean add(Place place, Standstill part, long waitNanos) {
            long explained = part.explains(place, waitNanos) ? part.nanos : 0;
            long sure = part.confirmed ? explained : 0;
            double share = sure == 0 ? 0 : (double) sure / Math.max(sure, waitNanos);
            double lead = leads.merge(place, share - LEAST_SHARE, Double::sum);
            return sure >= WAKE_UP_NANOS || (explained > 0 && lead > 0);
        }
    }
}
