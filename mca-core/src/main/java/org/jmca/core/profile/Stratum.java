package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToDoubleFunction;
import org.jmca.core.profile.Site.Amount;

/**
 * The calls of one kind, such as all barriers, by line. Reading a stack takes microseconds, far longer than many a
 * call. So of calls that are short and frequent, about one in a millisecond is drawn by lot to have its stack read. The
 * others are summed exactly, and that sum is shared out among the lines as the sample suggests.
 */
final class Stratum {
    static final int VARIANTS = 256;

    /** What {@link #draw} returns for a call whose stack is not to be read. */
    static final long SKIP = -1;

    private static final int EXACT_CALLS = 5_000;
    private static final long LONG_CALL_NANOS = 200_000;
    private static final long SAMPLE_SPACING_NANOS = 1_000_000;

    /** More kinds than these share their exact calls and their samples, or a program with many tags would crawl. */
    private static final int FULLY_SAMPLED_KINDS = 4;

    private static final int WINDOW_SAMPLES = 16;

    final Activity activity;
    final Map<Place, Site> sites = new LinkedHashMap<>();

    private final Amount skipped = new Amount();
    private long calls;
    private long previousEnd;

    /** One call in so many is drawn. It is a power of two. */
    private long period = 1;

    private long windowStart;
    private int windowSamples;

    /** A line's totals: {@code estimated} if it shares calls with unread stacks with another line, or is rough. */
    record Total(Place place, Site site, long calls, long bytes, long nanos, boolean estimated) {}

    Stratum(Activity activity) {
        this.activity = activity;
    }

    long calls() {
        return calls;
    }

    /** Returns {@link #SKIP}, or how many other calls this one stands for once it is added to its site. */
    long draw(Call call, long end, int kinds) {
        int thinning = Math.max(1, kinds / FULLY_SAMPLED_KINDS);
        long spacing = thinning * SAMPLE_SPACING_NANOS;
        boolean rare = end - previousEnd >= spacing;
        previousEnd = end;
        if (++calls <= EXACT_CALLS / thinning) {
            windowStart = end;
            return 0;
        }
        if (rare || end - call.start >= LONG_CALL_NANOS) {
            return 0;
        }
        long lot = call.sequence == Call.NO_COLLECTIVE
                ? ThreadLocalRandom.current().nextLong() >>> 1
                : Arrival.lot(call.teamId, call.sequence);
        if (lot > Long.MAX_VALUE / period) {
            return SKIP;
        }
        long others = period - 1;
        adapt(end, spacing);
        return others;
    }

    /** Takes the place of {@link #draw} for a call whose stack is read in any case. */
    void countUndrawn() {
        calls++;
    }

    /** Counts a call whose line is not known. */
    void skip(Call call, long end) {
        skipped.add(1, call.bytes, call.nanosUntil(end));
    }

    List<Total> totals() {
        long[] moreCalls = share(skipped.calls, site -> site.callsWeight);
        long[] moreBytes = share(skipped.bytes, site -> site.bytesWeight);
        long[] moreNanos = share(skipped.nanos, site -> site.nanosWeight);
        List<Total> totals = new ArrayList<>();
        sites.forEach((place, site) -> {
            int i = totals.size();
            totals.add(new Total(
                    place,
                    site,
                    site.known.calls + moreCalls[i],
                    site.known.bytes + moreBytes[i],
                    site.known.nanos + moreNanos[i],
                    site.isRough() || (moreCalls[i] > 0 && moreCalls[i] < skipped.calls)));
        });
        return totals;
    }

    private void adapt(long now, long spacing) {
        if (++windowSamples == WINDOW_SAMPLES) {
            double excess = (double) WINDOW_SAMPLES * spacing / Math.max(1, now - windowStart);
            period = Long.highestOneBit(Math.max(1, (long) (period * Math.min(excess, 4))));
            windowStart = now;
            windowSamples = 0;
        }
    }

    /** Cuts a whole into parts that add up to it exactly. */
    private long[] share(long whole, ToDoubleFunction<Site> weight) {
        double[] weights = sites.values().stream().mapToDouble(weight).toArray();
        double sum = 0;
        for (double each : weights) {
            sum += each;
        }
        long[] parts = new long[weights.length];
        double soFar = 0;
        long given = 0;
        for (int i = 0; i < parts.length; i++) {
            soFar += weights[i];
            long upToHere = i == parts.length - 1 ? whole : Math.min(whole, Math.round(whole * (soFar / sum)));
            parts[i] = upToHere - given;
            given = upToHere;
        }
        return parts;
    }
}
