package org.jmca.component;

/**
 * A component that names its framework, its name and its default priority in its constructor. It needs SPI 1.1.
 *
 * @param <M> the type of the module that {@link #init} makes
 */
public abstract class AbstractComponent<M> implements Component<M> {
    private final Framework<M> framework;
    private final String name;
    private final int defaultPriority;

    /** Takes what {@link #framework}, {@link #name} and {@link #defaultPriority} return. */
    protected AbstractComponent(Framework<M> framework, String name, int defaultPriority) {
        this.framework = framework;
        this.name = name;
        this.defaultPriority = defaultPriority;
    }

    @Override
    public final Framework<M> framework() {
        return framework;
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final int defaultPriority() {
        return defaultPriority;
    }
}
