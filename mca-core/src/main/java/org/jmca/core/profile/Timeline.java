package org.jmca.core.profile;

import java.util.Arrays;

/**
 * The time in which a PE waited, by activity, in a fixed number of intervals. When the job outlasts them, their length
 * doubles. Times count from the job's start.
 *
 * <p>For one thread that is the sum of its calls. Where threads overlap, the PE waits while one of them does and none
 * computes. Calls are added late and in any order, so that is judged at a grid of {@link Instants}.
 */
final class Timeline {
    static final int INTERVALS = 512;

    /** About a quarter of a millisecond. */
    private static final int FIRST_SHIFT = 18;

    private final long[][] nanos = new long[Activity.values().length][INTERVALS];
    private Instants waiting = new Instants();
    private Instants computing = new Instants();
    private Instants still = new Instants();
    private int shift = FIRST_SHIFT;
    private boolean sumsMislead;

    /** Where in a call's time its waiting lies. */
    enum Spread {
        BETWEEN_HANDLERS,
        IN_STANDSTILLS,
        EVENLY
    }

    long intervalNanos() {
        return 1L << shift;
    }

    long nanos(Activity activity, int interval) {
        long own = nanos[activity.ordinal()][interval];
        if (own == 0 || !sumsMislead) {
            return own;
        }
        long all = Arrays.stream(nanos).mapToLong(row -> row[interval]).sum();
        int instants = Long.bitCount(waiting.in(interval) & ~computing.in(interval));
        return (long) ((double) own / all * instants * spacing());
    }

    /** Adds a call, which spent {@code busy} of its time in the library. */
    void add(Activity activity, long from, long to, long busy, Spread spread) {
        reach(to);
        long[] row = nanos[activity.ordinal()];
        double share = (double) busy / (to - from);
        for (long at = from, next; at < to; at = next) {
            int interval = (int) (at >> shift);
            next = Math.min(to, (interval + 1L) << shift);
            row[interval] += next - at == to - from ? busy : (long) ((next - at) * share);
            long instants = instantsOf(interval, at, next);
            if (instants != 0) {
                instants &= switch (spread) {
                    case BETWEEN_HANDLERS -> ~computing.in(interval);
                    case IN_STANDSTILLS -> still.in(interval);
                    case EVENLY -> Instants.share(interval, share);
                };
                sumsMislead |= spread == Spread.IN_STANDSTILLS || (instants & waiting.in(interval)) != 0;
                waiting.add(interval, instants);
            }
        }
    }

    /** Adds a stretch in which a thread computed whenever another one waited. */
    void addComputing(long from, long to) {
        mark(computing, from, to);
        sumsMislead = true;
    }

    /** Adds a stretch in which a call ran the application's handlers, which its sum leaves out already. */
    void addHandling(long from, long to) {
        mark(computing, from, to);
    }

    /** Adds a stretch in which no thread worked. */
    void addStandstill(long from, long to) {
        mark(still, from, to);
    }

    Timeline copy() {
        Timeline copy = new Timeline();
        copy.shift = shift;
        copy.sumsMislead = sumsMislead;
        Arrays.setAll(copy.nanos, row -> nanos[row].clone());
        copy.waiting = waiting.copy();
        copy.computing = computing.copy();
        copy.still = still.copy();
        return copy;
    }

    private void mark(Instants set, long from, long to) {
        reach(to);
        for (int interval = (int) (from >> shift); interval <= to >> shift; interval++) {
            set.add(interval, instantsOf(interval, from, to));
        }
    }

    private long instantsOf(int interval, long from, long to) {
        return Instants.between(interval, Math.ceilDiv(from, spacing()), Math.ceilDiv(to, spacing()));
    }

    private long spacing() {
        return intervalNanos() / Instants.PER_INTERVAL;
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
        waiting.widen();
        computing.widen();
        still.widen();
        shift++;
    }
}
