package org.jmca.component.select;

import java.util.Map;
import org.jmca.component.Context;
import org.jmca.component.Log;

/** The context of one component in one phase. */
class PhaseContext implements Context {
    private final Map<Class<?>, Object> services;
    private final Map<String, String> environment;
    private final Log log;

    PhaseContext(Map<Class<?>, Object> services, Map<String, String> environment, Log log) {
        this.services = services;
        this.environment = environment;
        this.log = log;
    }

    @Override
    public <T> T get(Class<T> type) {
        Object service = services.get(type);
        if (service == null) {
            throw new IllegalStateException("there is no " + type.getName() + " in this phase");
        }
        return type.cast(service);
    }

    @Override
    public Map<String, String> environment() {
        return environment;
    }

    @Override
    public Log log() {
        return log;
    }
}
