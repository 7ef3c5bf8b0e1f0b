package org.jmca.component.select;

import com.typesafe.config.Config;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.component.Component;
import org.jmca.component.Framework;

/** The inputs of one selector, and what it did. */
final class Bench {
    static final Framework<String> ONE = new Framework<>("one", String.class, Framework.Choice.ONE, true);
    static final Framework<String> MANY =
            new Framework<>("many", String.class, Framework.Choice.SEVERAL, false, List.of("self"));

    final Map<String, String> environment = new HashMap<>();
    final Map<String, String> properties = new HashMap<>();
    final List<String> calls = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    final List<Component<?>> components = new ArrayList<>();
    Config config;
    Selector selector;

    Scripted add(Framework<String> framework, String name, int priority) {
        Scripted component = new Scripted(framework, name, priority, calls);
        components.add(component);
        return component;
    }

    Bench set(String name, String value) {
        properties.put("mca." + name, value);
        return this;
    }

    Selector create() {
        selector = Selector.create(environment, properties, config, components, List.of(ONE, MANY));
        selector.onWarning(warnings::add);
        return selector;
    }

    /** Creates, opens and initializes; returns the modules. */
    List<String> select(Framework<String> framework) {
        create().open(framework, Map.of());
        return selector.init(framework, Map.of()).stream().map(Selected::module).toList();
    }

    ComponentReport component(String name) {
        return selector.report().stream()
                .flatMap(framework -> framework.components().stream())
                .filter(component -> component.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    ParameterReport parameter(String component, String name) {
        return component(component).parameters().stream()
                .filter(parameter -> parameter.name().endsWith("_" + name))
                .findFirst()
                .orElseThrow();
    }
}
