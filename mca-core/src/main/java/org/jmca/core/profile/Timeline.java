package org.jmca.core.profile;

import java.util.Arrays;

/**
 * The time in which a PE waited, by activity, in a fixed number of intervals. When the job outlasts them, their length
 * doubles. Times count from the job's start.
 *
 * <p>For one thread that is the sum of its calls. Where threads overlap, the PE waits while one of them does and none
 * computes. Calls are added late and in any order, so that is judged at a grid of instants.
 */
final class Timeline {
    static final int INTERVALS = 512;

    /** About a quarter of a millisecond. */
    private static final int FIRST_SHIFT = 18;

    /** An interval has 64 instants. */
    private static final int INSTANT_BITS = 6;

    private static final int INSTANTS = INTERVALS << INSTANT_BITS;

    /** At an instant, it overrides any share of waiting. */
    private static final float COMPUTING = Float.MAX_VALUE;

    private final long[][] nanos = new long[Activity.values().length][INTERVALS];

    /** For each instant, the largest share of its time that any call around it spent in the library. */
    private final float[] shares = new float[INSTANTS];

    private int shift = FIRST_SHIFT;
    private boolean overlaps;

    long intervalNanos() {
        return 1L << shift;
    }

    long nanos(Activity activity, int interval) {
        long own = nanos[activity.ordinal()][interval];
        if (own == 0 || !overlaps) {
            return own;
        }
        long all = Arrays.stream(nanos).mapToLong(row -> row[interval]).sum();
        return (long) (waitingAtInstants(interval) * own / all);
    }

    /** Adds a call, which spent {@code busy} of its time in the library. */
    void add(Activity activity, long from, long to, long busy) {
        reach(to);
        long[] row = nanos[activity.ordinal()];
        for (long at = from, next; at < to; at = next) {
            int interval = (int) (at >> shift);
            next = Math.min(to, (interval + 1L) << shift);
            row[interval] += next - at == to - from ? busy : (long) ((double) (next - at) / (to - from) * busy);
        }
        raise(from, to, (float) busy / (to - from));
    }

    /** Adds a stretch in which a thread computed whenever another one waited. */
    void addComputing(long from, long to) {
        reach(to);
        raise(from, to, COMPUTING);
        overlaps = true;
    }

    Timeline copy() {
        Timeline copy = new Timeline();
        copy.shift = shift;
        copy.overlaps = overlaps;
        Arrays.setAll(copy.nanos, row -> nanos[row].clone());
        System.arraycopy(shares, 0, copy.shares, 0, INSTANTS);
        return copy;
    }

    private void raise(long from, long to, float share) {
        for (int instant = firstInstantFrom(from), end = firstInstantFrom(to); instant < end; instant++) {
            overlaps |= shares[instant] > 0;
            shares[instant] = Math.max(shares[instant], share);
        }
    }

    private int firstInstantFrom(long time) {
        return (int) ((time - 1) >> (shift - INSTANT_BITS)) + 1;
    }

    private double waitingAtInstants(int interval) {
        double instants = 0;
        for (int instant = interval << INSTANT_BITS; instant < (interval + 1) << INSTANT_BITS; instant++) {
            instants += shares[instant] == COMPUTING ? 0 : shares[instant];
        }
        return instants * (intervalNanos() >> INSTANT_BITS);
    }

    private void reach(long time) {
        while (time >> shift >= INTERVALS) {
            widen();
        }
    }

    private void widen() {
        for (long[] row : nanos) {
            for (int interval = 0; interval < INTERVALS / 2; interval++) {
                row[interval] = row[2 * interval] + row[2 * interval + 1];
            }
            Arrays.fill(row, INTERVALS / 2, INTERVALS, 0);
        }
        for (int instant = 0; instant < INSTANTS / 2; instant++) {
            shares[instant] = shares[2 * instant];
        }
        Arrays.fill(shares, INSTANTS / 2, INSTANTS, 0);
        shift++;
    }
}
