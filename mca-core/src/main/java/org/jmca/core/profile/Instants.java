package org.jmca.core.profile;

import java.util.Arrays;

/** A set of a {@link Timeline}'s instants. Each interval has one for each bit of a word. */
final class Instants {
    static final int PER_INTERVAL = Long.SIZE;

    private static final long EVEN = 0x5555_5555_5555_5555L;

    private final long[] words;

    Instants() {
        this(new long[Timeline.INTERVALS]);
    }

    private Instants(long[] words) {
        this.words = words;
    }

    /** Those of an interval's instants from one to before another, both of which count from the job's start. */
    static long between(int interval, long first, long end) {
        long own = (long) interval * PER_INTERVAL;
        return lowest(end - own) & ~lowest(first - own);
    }

    /** That share of an interval's instants. They vary with the interval, so that widening keeps the share. */
    static long share(int interval, double share) {
        return Long.rotateLeft(lowest(Math.round(share * PER_INTERVAL)), (interval * 0x9E37_79B9) >>> 26);
    }

    long in(int interval) {
        return words[interval];
    }

    void add(int interval, long instants) {
        words[interval] |= instants;
    }

    Instants copy() {
        return new Instants(words.clone());
    }

    /** Keeps every other instant, for intervals of twice the length. */
    void widen() {
        int half = words.length / 2;
        for (int interval = 0; interval < half; interval++) {
            long early = Long.compress(words[2 * interval], EVEN);
            words[interval] = early | (Long.compress(words[2 * interval + 1], EVEN) << (PER_INTERVAL / 2));
        }
        Arrays.fill(words, half, words.length, 0);
    }

    private static long lowest(long count) {
        return count >= PER_INTERVAL ? -1L : (1L << Math.max(0, count)) - 1;
    }
}
