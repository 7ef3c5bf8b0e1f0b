package org.jmca.cli;

import java.util.Arrays;

/**
 * How much the system tests repeat themselves. CI must end within half an hour on two slow cores, so it takes a sample
 * of the combinations, seeds and durations. {@code -Dmcatest.exhaustive=true} takes them all.
 */
public final class Effort {
    public static final String PROPERTY = "mcatest.exhaustive";
    public static final boolean EXHAUSTIVE = Boolean.getBoolean(PROPERTY);

    private Effort() {}

    /** The first {@code usual} cases, or all. */
    public static <T> T[] sample(int usual, T[] cases) {
        return EXHAUSTIVE ? cases : Arrays.copyOf(cases, usual);
    }
}
