package org.jmca.component;

import java.util.Map;
import java.util.Optional;

/** What a component is given to open itself. */
public interface Context {
    /**
     * Returns a service of the layers below. Each framework's SPI package lists those that its components can have.
     *
     * @throws IllegalStateException if there is none of that type in this phase
     */
    <T> T get(Class<T> type);

    /** Does {@link #get} for a service that need not be there. */
    default <T> Optional<T> find(Class<T> type) {
        try {
            return Optional.of(get(type));
        } catch (IllegalStateException absent) {
            return Optional.empty();
        }
    }

    /** The environment of this stack. Use it instead of {@link System#getenv}, which simulated PEs share. */
    Map<String, String> environment();

    /** This component's log. */
    Log log();
}
