package org.jmca.component;

import java.util.List;

/**
 * A kind of component. Frameworks are data: a plugin adds one by returning a new one from {@link Component#framework}.
 *
 * @param name the prefix of its parameters, and the parameter that selects among its components
 * @param moduleType what its components make
 * @param choice how many components serve at once
 * @param jobWide whether every PE must have the same components, as for protocols
 * @param implicit what always serves without being a component. A selection may name these, to no effect, and a
 *     framework that has any can do without components.
 * @param <M> the module type
 */
public record Framework<M>(String name, Class<M> moduleType, Choice choice, boolean jobWide, List<String> implicit) {
    /** Copies the list. */
    public Framework {
        implicit = List.copyOf(implicit);
    }

    /** A framework in which only components serve. */
    public Framework(String name, Class<M> moduleType, Choice choice, boolean jobWide) {
        this(name, moduleType, choice, jobWide, List.of());
    }

    /** How many components of a framework serve at once. */
    public enum Choice {
        /** The best that does not decline. */
        ONE,
        /** All that do not decline, best first. */
        SEVERAL
    }
}
