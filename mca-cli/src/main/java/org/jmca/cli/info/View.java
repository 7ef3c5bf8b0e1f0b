package org.jmca.cli.info;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jmca.cli.os.CommandException;
import org.jmca.component.select.ComponentReport;
import org.jmca.component.select.FrameworkReport;
import org.jmca.component.select.ParameterReport;
import org.jspecify.annotations.Nullable;

/**
 * The part of a report that a user has asked for.
 *
 * @param level the highest level of the parameters to show; one that has been set is shown at any level
 */
public record View(@Nullable String framework, @Nullable String component, int level) {
    public List<FrameworkReport> of(List<FrameworkReport> all) {
        return named(all, FrameworkReport::name, framework, "framework").stream()
                .map(this::narrow)
                .toList();
    }

    private FrameworkReport narrow(FrameworkReport report) {
        List<ComponentReport> components =
                named(report.components(), ComponentReport::name, component, report.name() + " component");
        return new FrameworkReport(
                report.name(),
                component == null ? narrow(report.parameters()) : List.of(),
                components.stream().map(this::narrow).toList());
    }

    private ComponentReport narrow(ComponentReport c) {
        return new ComponentReport(c.name(), c.origin(), c.priority(), c.status(), c.reason(), narrow(c.parameters()));
    }

    private List<ParameterReport> narrow(List<ParameterReport> parameters) {
        return parameters.stream()
                .filter(parameter -> parameter.level() <= level || isSet(parameter))
                .toList();
    }

    static boolean isSet(ParameterReport parameter) {
        return !parameter.origin().equals("default");
    }

    private static <T> List<T> named(List<T> all, Function<T, String> nameOf, @Nullable String name, String kind) {
        if (name == null) {
            return all;
        }
        List<T> found = all.stream()
                .filter(each -> nameOf.apply(each).equalsIgnoreCase(name))
                .toList();
        if (found.isEmpty()) {
            String valid = all.stream().map(nameOf).distinct().sorted().collect(Collectors.joining(", "));
            throw CommandException.usage("there is no " + kind + " \"" + name + "\""
                    + (valid.isEmpty() ? "" : "; the valid ones are " + valid));
        }
        return found;
    }
}
