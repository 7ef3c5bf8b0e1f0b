package org.jmca.support;

import java.util.ServiceLoader;
import org.jmca.component.Component;
import org.jmca.component.Framework;

/** Makes the bundled components, whose classes are not exported. */
public final class BundledComponents {
    private BundledComponents() {}

    @SuppressWarnings("unchecked") // The frameworks are compared.
    public static <M> Component<M> component(Framework<M> framework, String name) {
        for (Component<?> component : ServiceLoader.load(Component.class)) {
            if (component.framework().equals(framework) && component.name().equals(name)) {
                return (Component<M>) component;
            }
        }
        throw new AssertionError("there is no " + framework.name() + "/" + name);
    }
}
