package org.jmca.cli.report;

import java.util.List;
import java.util.Locale;

/** Numbers as people read them. */
final class Units {
    private static final List<String> SIZES = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");

    private Units() {}

    static String time(long nanos) {
        if (nanos >= 1_000_000_000) {
            return threeDigits(nanos / 1e9) + " s";
        }
        return nanos >= 1_000_000 ? threeDigits(nanos / 1e6) + " ms" : threeDigits(nanos / 1e3) + " us";
    }

    static String bytes(long count) {
        double value = count;
        int unit = 0;
        for (; value >= 1024 && unit < SIZES.size() - 1; unit++) {
            value /= 1024;
        }
        return (unit == 0 ? Long.toString(count) : threeDigits(value)) + " " + SIZES.get(unit);
    }

    static String percent(double share) {
        return Math.round(100 * share) + "%";
    }

    static double seconds(long nanos) {
        return nanos / 1e9;
    }

    private static String threeDigits(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }
}
