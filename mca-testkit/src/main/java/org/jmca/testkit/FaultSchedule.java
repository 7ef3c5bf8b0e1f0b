package org.jmca.testkit;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The seeded delays, refusals and limits of one path of the fabric. Without a source of randomness there are no faults. */
final class FaultSchedule {
    private static final long[] PACE_NANOS = {0, 0, 0, 0, 2_000, 10_000, 40_000, 300_000};
    private static final int MEAN_OPERATIONS_PER_PACE = 12;

    private final @Nullable SplittableRandom random;
    private long pace;

    FaultSchedule(@Nullable SplittableRandom random) {
        this.random = random;
    }

    /** True once in that many times, and never on an ideal fabric. */
    synchronized boolean oneIn(int times) {
        return random != null && random.nextInt(times) == 0;
    }

    /** A number below the bound; 0 on an ideal fabric. */
    synchronized int below(int bound) {
        return random == null ? 0 : random.nextInt(bound);
    }

    /** One of the choices; the first on an ideal fabric. */
    int among(int... choices) {
        return choices[below(choices.length)];
    }

    /** When something that starts now may take effect. A path stays slow for a while, so others overtake it. */
    synchronized long due() {
        if (oneIn(MEAN_OPERATIONS_PER_PACE)) {
            pace = PACE_NANOS[below(PACE_NANOS.length)];
        }
        return System.nanoTime() + (random == null || pace == 0 ? 0 : random.nextLong(pace));
    }
}
