package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.testng.annotations.Test;

/** The JVM ignores a hint that matches nothing, so a renamed method would lose its hint unnoticed. */
public class JitHintsTest {
    @Test
    public void everyHintNamesAMethodThatExists() throws ClassNotFoundException {
        for (String hint : Stream.of(
                        JitHints.NOT_INLINED, JitHints.INLINED, JitHints.COMPILED_EARLY, JitHints.NOT_OPTIMIZED)
                .flatMap(List::stream)
                .toList()) {
            String type = hint.substring(0, hint.indexOf("::"));
            String methods = hint.substring(hint.indexOf("::") + 2).replace("*", ".*");
            if (!type.endsWith("*")) {
                assertThat(Class.forName(type, false, getClass().getClassLoader())
                                .getDeclaredMethods())
                        .as(hint)
                        .extracting(Method::getName)
                        .anyMatch(name -> name.matches(methods));
            }
        }
    }
}
