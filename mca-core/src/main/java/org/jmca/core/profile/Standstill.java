package org.jmca.core.profile;

import java.util.HashMap;
import java.util.Map;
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

    /** Such as {@code close} and a task's {@code get}. Their timeouts are no sign of a call that is late. */
    private static final Pattern EXECUTORS_CALL = Pattern.compile("Executor|Pool\\.|Task\\.");

    private final boolean mayTimeOut;
    private long nanos;
    private long since;
    private long until;
    private boolean lasts;
    private @Nullable WatchedCall endedBy;
    private int looksSinceEnd;

    /** @param mayTimeOut whether the wait may be for a call and yet end without it */
    Standstill(boolean mayTimeOut) {
        this.mayTimeOut = mayTimeOut;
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

    void interrupt() {
        lasts = false;
    }

    /** Notes the last call that has ended since the last look. */
    void noteEnded(@Nullable WatchedCall call) {
        if (call != null && (lasts || (nanos > 0 && endedBy == null && call.end - until < slack()))) {
            endedBy = call;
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

    private long slack() {
        return Math.clamp(nanos / SLACK_SHARE, WAKE_UP_NANOS, PlatformThreads.STARVED_NANOS);
    }

    private boolean explains(Place place, long waitNanos) {
        return endedBy != null
                || (mayTimeOut
                        && takesMostOf(waitNanos)
                        && !EXECUTORS_CALL.matcher(place.call()).find());
    }

    /**
     * A wait for local work stands still too, while a pool's thread wakes, and a call may end then by chance. So a
     * short standstill counts only at a line whose waits are often explained by theirs.
     */
    static final class History {
        private static final int LEAST_SHARE = 4;

        /** For each line, how far its standstills are ahead of that share of its waits. */
        private final Map<Place, Long> leads = new HashMap<>();

        /** Adds a wait that has ended, and returns whether its standstill counts. */
        boolean add(Place place, Standstill part, long waitNanos) {
            long explained = part.explains(place, waitNanos) ? part.nanos : 0;
            long gain = Math.min(explained, WAKE_UP_NANOS) - Math.min(waitNanos / LEAST_SHARE, WAKE_UP_NANOS);
            long lead = leads.merge(place, gain, Long::sum);
            return explained >= WAKE_UP_NANOS || (explained > 0 && lead > 0);
        }
    }
}
