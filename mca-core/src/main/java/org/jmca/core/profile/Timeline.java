package org.jmca.core.profile;

import java.util.Arrays;

/** The time in calls, by activity, in a fixed number of intervals. When the job outlasts them, their length doubles. */
final class Timeline {
    static final int INTERVALS = 512;

    /** About a quarter of a millisecond. */
    private static final int FIRST_SHIFT = 18;

    private final long[][] nanos = new long[Activity.values().length][INTERVALS];
    private int shift = FIRST_SHIFT;

    long intervalNanos() {
        return 1L << shift;
    }

    long nanos(Activity activity, int interval) {
        return nanos[activity.ordinal()][interval];
    }

    /** Adds a call, whose times count from the job's start, and which spent {@code busy} of that in the library. */
    void add(Activity activity, long from, long to, long busy) {
        while (to >> shift >= INTERVALS) {
            widen();
        }
        long[] row = nanos[activity.ordinal()];
        for (long at = from, next; at < to; at = next) {
            int interval = (int) (at >> shift);
            next = Math.min(to, (interval + 1L) << shift);
            row[interval] += next - at == to - from ? busy : (long) ((double) (next - at) / (to - from) * busy);
        }
    }

    Timeline copy() {
        Timeline copy = new Timeline();
        copy.shift = shift;
        Arrays.setAll(copy.nanos, row -> nanos[row].clone());
        return copy;
    }

    private void widen() {
        for (long[] row : nanos) {
            for (int interval = 0; interval < INTERVALS / 2; interval++) {
                row[interval] = row[2 * interval] + row[2 * interval + 1];
            }
            Arrays.fill(row, INTERVALS / 2, INTERVALS, 0);
        }
        shift++;
    }
}
