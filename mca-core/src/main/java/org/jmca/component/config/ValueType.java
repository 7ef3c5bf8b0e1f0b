package org.jmca.component.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How one kind of value is read and written. Equal values are written alike, so PEs can compare the texts. */
sealed interface ValueType<T> {
    /** What reports call it, which is also the name of the {@code Registrar}'s method. */
    default String name() {
        return switch ((ValueType<?>) this) {
            case Whole _ -> "integer";
            case Size _ -> "size";
            case Time _ -> "duration";
            case Flag _ -> "flag";
            case Text _ -> "text";
            case Secret _ -> "secret";
            case Words _ -> "list";
            case OneOf<?> _ -> "choice";
        };
    }

    /** The values that are allowed, or nothing if all are. */
    default String range() {
        return "";
    }

    /** What to tell a user whose value was refused. */
    default String expected() {
        return range();
    }

    /** Returns null for a text that is not allowed. */
    @Nullable
    T parse(String text);

    default String format(T value) {
        return String.valueOf(value);
    }

    /** How a message shows a text that was refused. */
    default String quote(String text) {
        int longest = 200;
        return "\"" + (text.length() > longest ? text.substring(0, longest) + "..." : text) + "\"";
    }

    record Whole(int min, int max) implements ValueType<Integer> {

        @Override
        public String range() {
            return min + " to " + max;
        }

        @Override
        public String expected() {
            return "a whole number from " + range();
        }

        @Override
        public @Nullable Integer parse(String text) {
            Long value = text.contains(".") ? null : Quantities.parseAmount(text.strip());
            return value == null || value < min || value > max ? null : Integer.valueOf(value.intValue());
        }
    }

    record Size(long min, long max) implements ValueType<Long> {

        @Override
        public String range() {
            return format(min) + (max == Long.MAX_VALUE ? " or more" : " to " + format(max));
        }

        @Override
        public String expected() {
            return "a size of " + range() + ", written like 4096, 64k or 2GiB";
        }

        @Override
        public @Nullable Long parse(String text) {
            Long value = Quantities.parseAmount(text.strip());
            return value == null || value < min || value > max ? null : value;
        }

        @Override
        public String format(Long value) {
            return Quantities.formatSize(value);
        }
    }

    record Time(Duration min, Duration max) implements ValueType<Duration> {

        @Override
        public String range() {
            return format(min) + " to " + format(max);
        }

        @Override
        public String expected() {
            return "a time from " + range() + " with its unit (ns, us, ms, s, m, h or d)";
        }

        @Override
        public @Nullable Duration parse(String text) {
            Duration value = Quantities.parseTime(text.strip());
            return value == null || value.compareTo(min) < 0 || value.compareTo(max) > 0 ? null : value;
        }

        @Override
        public String format(Duration value) {
            return Quantities.formatTime(value);
        }
    }

    record Flag() implements ValueType<Boolean> {

        @Override
        public String expected() {
            return "true, yes, on or 1; or false, no, off or 0";
        }

        @Override
        public @Nullable Boolean parse(String text) {
            return switch (text.strip().toLowerCase(Locale.ROOT)) {
                case "true", "yes", "on", "1" -> true;
                case "false", "no", "off", "0" -> false;
                default -> null;
            };
        }
    }

    record Text() implements ValueType<String> {

        @Override
        public String parse(String text) {
            return text;
        }
    }

    record Secret() implements ValueType<String> {
        private static final String HIDDEN = "(hidden)";

        @Override
        public String parse(String text) {
            return text;
        }

        @Override
        public String format(String value) {
            return value.isEmpty() ? "" : HIDDEN;
        }

        @Override
        public String quote(String text) {
            return HIDDEN;
        }
    }

    record Words() implements ValueType<List<String>> {

        @Override
        public List<String> parse(String text) {
            List<String> words = new ArrayList<>();
            for (String word : text.split(",", -1)) {
                if (!word.isBlank()) {
                    words.add(word.strip());
                }
            }
            return List.copyOf(words);
        }

        @Override
        public String format(List<String> value) {
            return String.join(",", value);
        }
    }

    record OneOf<E extends Enum<E>>(Class<E> type) implements ValueType<E> {

        @Override
        public String range() {
            List<String> names = new ArrayList<>();
            for (E constant : type.getEnumConstants()) {
                names.add(format(constant));
            }
            return String.join(", ", names);
        }

        @Override
        public String expected() {
            return "one of " + range();
        }

        @Override
        public @Nullable E parse(String text) {
            for (E constant : type.getEnumConstants()) {
                if (constant.toString().equalsIgnoreCase(text.strip())) {
                    return constant;
                }
            }
            return null;
        }

        @Override
        public String format(E value) {
            return value.toString().toLowerCase(Locale.ROOT);
        }
    }
}
