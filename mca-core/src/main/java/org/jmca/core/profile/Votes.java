package org.jmca.core.profile;

import java.util.HashMap;
import java.util.Map;

/**
 * Decides which standstills count. A call may end by chance during one that is for local work or a heartbeat's pause,
 * so one that is short or not proven counts only at a line whose waits are often explained by proven ones. Each wait
 * has one vote, since on a crowded host the few with a slow wake-up take most of the time.
 */
final class Votes {
    private static final double LEAST_SHARE = 0.25;

    /** For each line, how far its standstills are ahead of that share of its waits. */
    private final Map<Place, Double> leads = new HashMap<>();

    /** How well a standstill shows that its wait was for a call. */
    enum Evidence {
        NONE,
        DOUBTFUL,
        /** No look has asked which threads were waking. It has no vote. */
        UNCHECKED,
        PROVEN
    }

    boolean isAgainst(Place place) {
        return leads.getOrDefault(place, 0.0) < 0;
    }

    /** Adds a wait that has ended, and returns whether its standstill counts. */
    boolean add(Place place, Evidence evidence, long stillNanos, long waitNanos) {
        double vote = switch (evidence) {
            case NONE, DOUBTFUL -> -LEAST_SHARE;
            case UNCHECKED -> 0;
            case PROVEN -> (double) stillNanos / Math.max(stillNanos, waitNanos) - LEAST_SHARE;
        };
        double lead = leads.merge(place, vote, Double::sum);
        boolean speaksForItself = evidence == Evidence.PROVEN && stillNanos >= Standstill.WAKE_UP_NANOS;
        return speaksForItself || (evidence != Evidence.NONE && lead > 0);
    }
}
