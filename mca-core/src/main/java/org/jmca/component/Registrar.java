package org.jmca.component;

import java.time.Duration;
import java.util.List;

/**
 * Declares a component's parameters. A name given here gets the prefix {@code framework_component_}.
 *
 * {@snippet :
 * int depth = registrar.integer("depth", 8, 1, 64).level(5).declare("How many requests may be in flight.");
 * }
 */
public interface Registrar {
    /** A whole number from {@code min} to {@code max}. */
    Parameter<Integer> integer(String name, int defaultValue, int min, int max);

    /** A number of bytes from {@code min} to {@code max}, which users may write as {@code 64k} or {@code 64KiB}. */
    Parameter<Long> size(String name, long defaultValue, long min, long max);

    /** A time from {@code min} to {@code max}, which users may write as {@code 30s} or {@code 500ms}. */
    Parameter<Duration> duration(String name, Duration defaultValue, Duration min, Duration max);

    /** A switch. */
    Parameter<Boolean> flag(String name, boolean defaultValue);

    /** Any text. */
    Parameter<String> text(String name, String defaultValue);

    /** Text that no report or message shows, empty by default. */
    default Parameter<String> secret(String name) {
        return text(name, "");
    }

    /** A comma-separated list, empty by default. */
    Parameter<List<String>> list(String name);

    /** One constant of an enum. Users write its {@code toString()} in any case. */
    <E extends Enum<E>> Parameter<E> choice(String name, E defaultValue);

    /**
     * Says that these parameters exclude each other. Call it before any of them is {@linkplain Parameter#declare
     * declared}. Of those that users set to other than the default, the one from the highest source wins and the others
     * keep their defaults. Two from that one source stop start-up.
     *
     * {@snippet :
     * Parameter<List<String>> include = registrar.list("include");
     * Parameter<List<String>> exclude = registrar.list("exclude");
     * registrar.exclusive(include, exclude);
     * }
     */
    default void exclusive(Parameter<?>... alternatives) {}

    /**
     * Names a parameter that an earlier version had, so that files and scripts which set it keep working. Its setting
     * is ignored with a warning.
     *
     * @param why what has changed, to follow "has no effect: "
     */
    default void retired(String name, String why) {}
}
