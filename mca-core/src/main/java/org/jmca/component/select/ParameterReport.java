package org.jmca.component.select;

import java.util.List;
import org.jmca.component.config.Declared;
import org.jmca.component.config.ParameterGroup;

/**
 * A parameter and its value. Values are written as a user could write them.
 *
 * @param name the full name
 * @param type integer, size, duration, flag, text, secret, list or choice
 * @param defaultValue the value if nothing sets it
 * @param range the values that are allowed; empty if the type says it all
 * @param level 1 to 3 for users, 4 to 6 for tuners, 7 to 9 for developers
 * @param jobWide whether all PEs must agree on it
 * @param help what it does
 * @param value the value in force
 * @param origin where that was set, or "default"
 */
public record ParameterReport(
        String name,
        String type,
        String defaultValue,
        String range,
        int level,
        boolean jobWide,
        String help,
        String value,
        String origin) {
    static List<ParameterReport> of(ParameterGroup group) {
        return group.declared().stream().map(ParameterReport::of).toList();
    }

    private static ParameterReport of(Declared<?> parameter) {
        return new ParameterReport(
                parameter.name(),
                parameter.type(),
                parameter.defaultText(),
                parameter.range(),
                parameter.level(),
                parameter.jobWide(),
                parameter.help(),
                parameter.valueText(),
                parameter.origin());
    }
}
