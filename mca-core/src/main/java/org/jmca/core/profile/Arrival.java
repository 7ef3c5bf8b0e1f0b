package org.jmca.core.profile;

/**
 * One PE's part in one collective. No member leaves before the last has come, so the last is the one that spent the
 * least time inside. That needs no common clock.
 */
record Arrival(long team, long sequence, int members, long nanos) {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /**
     * A collective's place in a random order that all PEs agree on. Each PE samples and keeps the collectives that come
     * first in it, so their samples match although they exchange nothing.
     */
    static long lot(long team, long sequence) {
        long mixed = (sequence + 1 + team * GOLDEN_RATIO) * GOLDEN_RATIO;
        mixed = (mixed ^ mixed >>> Integer.SIZE) * GOLDEN_RATIO;
        return ((mixed ^ mixed >>> Integer.SIZE) * GOLDEN_RATIO) >>> 1;
    }

    long lot() {
        return lot(team, sequence);
    }
}
