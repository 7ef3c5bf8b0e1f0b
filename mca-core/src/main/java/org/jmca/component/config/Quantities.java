package org.jmca.component.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Numbers with units. The units are HOCON's, whichever source a value comes from. */
final class Quantities {
    private static final String KEY = "value";
    private static final int MAX_LENGTH = 40;
    private static final List<String> SIZE_UNITS = List.of("", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");
    private static final List<String> TIME_UNITS = List.of("ns", "us", "ms", "s", "m", "h", "d");

    private Quantities() {}

    /** Reads 4096, 0x1000, 4k or 1.5MiB; null if it is none of these. */
    static @Nullable Long parseAmount(String text) {
        try {
            if (text.startsWith("0x") || text.startsWith("0X")) {
                return Long.decode(text);
            }
            return hasUnit(text) ? Units.read(text, Config::getBytes) : Long.valueOf(text);
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /** Reads 30s or 0; null for 30, which HOCON would take for milliseconds and most users for seconds. */
    static @Nullable Duration parseTime(String text) {
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        return hasUnit(text) ? Units.read(text, Config::getDuration) : null;
    }

    /** Whether it is a plain decimal and then letters. An exponent could make a number of any length. */
    private static boolean hasUnit(String text) {
        int end = 0;
        while (end < text.length() && "0123456789.".indexOf(text.charAt(end)) >= 0) {
            end++;
        }
        String unit = text.substring(end).strip();
        return end > 0 && end < MAX_LENGTH && !unit.isEmpty() && unit.chars().allMatch(Character::isLetter);
    }

    static String formatSize(long bytes) {
        int unit = bytes == 0 ? 0 : Long.numberOfTrailingZeros(bytes) / 10;
        return (bytes >> (10 * unit)) + SIZE_UNITS.get(unit);
    }

    static String formatTime(Duration time) {
        if (time.isZero()) {
            return "0";
        }
        long nanos = TimeUnit.NANOSECONDS.convert(time);
        TimeUnit[] units = TimeUnit.values();
        int unit = units.length - 1;
        while (nanos % units[unit].toNanos(1) != 0) {
            unit--;
        }
        return nanos / units[unit].toNanos(1) + TIME_UNITS.get(unit);
    }

    /** A class of its own, so that only a value with a unit loads Typesafe Config. */
    private static final class Units {
        static <T> @Nullable T read(String text, BiFunction<Config, String, T> getter) {
            try {
                return getter.apply(ConfigValueFactory.fromAnyRef(text).atKey(KEY), KEY);
            } catch (ConfigException | IllegalArgumentException e) {
                return null;
            }
        }
    }
}
