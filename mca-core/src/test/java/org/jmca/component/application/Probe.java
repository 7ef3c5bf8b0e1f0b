package org.jmca.component.application;

import java.util.List;
import java.util.Map;
import org.jmca.component.Framework;
import org.jmca.component.select.Selector;

/** An application that prints what the plugins in a directory give it. */
public final class Probe {
    private Probe() {}

    public static void main(String[] arguments) throws ClassNotFoundException {
        Class<?> greeter = Class.forName("greet.Greeter");
        Map<String, String> properties = Map.of("jmca.plugins", arguments[0], "mca.demo_plain_word", "set");
        try (Selector selector = Selector.create(Map.of(), properties, null, List.of(), List.of())) {
            selector.onWarning(warning -> System.out.println("warning: " + warning));
            selector.problems().forEach(problem -> System.out.println("problem: " + problem));
            for (Framework<?> framework : selector.frameworks()) {
                if (framework.moduleType() == String.class || framework.moduleType() == greeter) {
                    selector.open(framework, Map.of());
                    selector.init(framework, Map.of())
                            .forEach(selected -> System.out.println(selected.name() + " = " + selected.module()));
                }
            }
            selector.report().stream()
                    .flatMap(framework -> framework.components().stream())
                    .forEach(component -> System.out.println(component.status() + " " + component.origin()));
        }
    }
}
