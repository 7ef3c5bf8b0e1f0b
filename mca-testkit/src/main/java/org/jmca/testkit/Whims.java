package org.jmca.testkit;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The choices of one path of the fabric. Without a source of randomness it always makes the kindest. */
final class Whims {
    private static final long[] PACE_NANOS = {0, 0, 0, 0, 2_000, 10_000, 40_000, 300_000};
    private static final int MOOD_LASTS = 12;

    private final @Nullable SplittableRandom random;
    private long pace;

    Whims(@Nullable SplittableRandom random) {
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
        if (oneIn(MOOD_LASTS)) {
            pace = PACE_NANOS[below(PACE_NANOS.length)];
        }
        return System.nanoTime() + (random == null || pace == 0 ? 0 : random.nextLong(pace));
    }
}
