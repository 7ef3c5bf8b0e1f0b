package org.jmca.component;

import java.util.Map;

/** What a component is given to open itself. */
public interface Context {
    /**
     * Returns a service of the layers below. Each framework's SPI package lists those that its components can have.
     *
     * @throws IllegalStateException if there is none of that type in this phase
     */
    <T> T get(Class<T> type);

    /** The environment of this stack. Use it instead of {@link System#getenv}, which simulated PEs share. */
    Map<String, String> environment();

    /** This component's log. */
    Log log();
}
