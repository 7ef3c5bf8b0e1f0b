package org.jmca.core.profile;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** What one line's calls of one {@link Stratum} add up to, as far as their stacks were read. */
final class Site {
    private static final int MOST_ARRIVALS = 128;

    /** A call that was not drawn by lot stands for no others, unless none was drawn. */
    private static final double LEAST_WEIGHT = 1e-9;

    private static final double MOST_TOLERANCE = 0.25;

    final Amount known = new Amount();

    /** How long messages waited for each PE. */
    final Map<Integer, Long> peerNanos = new HashMap<>();

    /** The collectives with the lowest lots. Its head is the next to go. */
    final PriorityQueue<Arrival> arrivals =
            new PriorityQueue<>(Comparator.<Arrival>comparingLong(Arrival::lot).reversed());

    /** The time of the latest calls that gave up on one collective, as a loop of timed gets does. */
    @Nullable
    Stall stall;

    // This line's claim on the calls whose stacks were not read.
    double callsWeight;
    double bytesWeight;
    double nanosWeight;

    private boolean mayLackCalls;
    private long toleranceNanos;

    record Stall(long team, long sequence, long nanos) {}

    /** Adds a call that stands for so many others. */
    void add(Call call, long end, long others) {
        long nanos = call.nanosUntil(end);
        known.add(1, call.bytes, nanos);
        mayLackCalls |= call.mayHideOthers;
        double weight = others + LEAST_WEIGHT;
        callsWeight += weight;
        bytesWeight += weight * Math.max((double) call.bytes, LEAST_WEIGHT);
        nanosWeight += weight * Math.max(nanos, 1);
        if (call.stuckIn != Call.NO_COLLECTIVE) {
            addStall(call, nanos * (others + 1));
        } else if (call.sequence != Call.NO_COLLECTIVE) {
            addArrival(call, end);
        } else if (call.activity == Activity.MESSAGE && call.peer != Call.NOBODY && call.awaitsPeer) {
            peerNanos.merge(call.peer, nanos * (others + 1), Long::sum);
        }
    }

    /** Adds a wait whose start may be off by a tick, since a sleep between two looks leaves no trace. */
    void addTimedFromOutside(Call wait, long end, long tickNanos) {
        add(wait, end, 0);
        toleranceNanos += tickNanos;
    }

    /** Whether its waits were timed from outside, and the looks were too far apart for them. */
    boolean isRough() {
        return mayLackCalls || toleranceNanos > MOST_TOLERANCE * known.nanos;
    }

    void addArrival(Call call, long end) {
        arrivals.add(call.arrivalUntil(end));
        if (arrivals.size() > MOST_ARRIVALS) {
            arrivals.remove();
        }
    }

    private void addStall(Call call, long nanos) {
        long before = stall != null && stall.team == call.teamId && stall.sequence == call.stuckIn ? stall.nanos : 0;
        stall = new Stall(call.teamId, call.stuckIn, before + nanos);
    }

    /** A number of calls, with their bytes and their time. */
    static final class Amount {
        long calls;
        long bytes;
        long nanos;

        void add(long moreCalls, long moreBytes, long moreNanos) {
            calls += moreCalls;
            bytes += moreBytes;
            nanos += moreNanos;
        }
    }
}
