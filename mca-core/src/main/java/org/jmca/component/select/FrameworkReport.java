package org.jmca.component.select;

import java.util.List;

/**
 * A framework and its components, or a group of parameters that belongs to no framework and has no components. The
 * group named {@value #PLUGINS} lists, as its components, the plugins that were rejected.
 *
 * @param name the prefix of its parameters
 * @param parameters its own, such as the one that selects
 * @param components best first
 */
public record FrameworkReport(String name, List<ParameterReport> parameters, List<ComponentReport> components) {
    /** The name of the group that is about finding components. */
    public static final String PLUGINS = "component";

    /** Copies the lists. */
    public FrameworkReport {
        parameters = List.copyOf(parameters);
        components = List.copyOf(components);
    }
}
