package org.jmca.component.select;

/**
 * A module that serves, and the name of the component that made it.
 *
 * @param <M> the framework's module type
 */
public record Selected<M>(String name, M module) {}
