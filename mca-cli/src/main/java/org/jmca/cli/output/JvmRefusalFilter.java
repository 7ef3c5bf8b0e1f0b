package org.jmca.cli.output;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Lets only one PE's JVM say that it cannot start, since all have the same options. */
final class JvmRefusalFilter {
    /** How long a PE's first words are held back, while it has neither joined nor ended. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Map<LineBuffer, BooleanSupplier> undecided = new LinkedHashMap<>();
    private boolean refusalShown;

    void watch(LineBuffer errors, BooleanSupplier joined) {
        errors.withheld = true;
        undecided.put(errors, joined);
    }

    /** Releases what is now known to be no refusal or the first one, and drops the other refusals. */
    void decide(long now) {
        if (!undecided.isEmpty()) {
            undecided.entrySet().removeIf(pe -> release(pe.getKey(), pe.getValue(), now));
        }
    }

    private boolean release(LineBuffer errors, BooleanSupplier joined, long now) {
        long since = errors.linesEnd > 0 ? errors.linesSince : errors.fragmentSince;
        boolean overdue = errors.length > 0 && now - since >= PATIENCE.toNanos();
        if (!joined.getAsBoolean() && errors.ended && isRefusal(errors.text())) {
            if (refusalShown) {
                errors.clear();
            }
            refusalShown = true;
        }
        errors.withheld = !(joined.getAsBoolean() || errors.ended || overdue);
        return !errors.withheld;
    }

    private static boolean isRefusal(String text) {
        return text.contains("Could not create the Java Virtual Machine")
                || text.contains("Error occurred during initialization of");
    }
}
