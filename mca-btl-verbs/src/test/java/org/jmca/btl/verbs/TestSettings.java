package org.jmca.btl.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jmca.btl.verbs.device.Settings;
import org.jmca.component.Parameter;
import org.jmca.component.Registrar;

/** Gives the declared defaults, but for some parameters. */
public final class TestSettings implements Registrar {
    private final Map<String, Object> unused;

    private TestSettings(Map<String, ?> values) {
        unused = new HashMap<>(values);
    }

    public static Settings of(Map<String, ?> values) {
        TestSettings registrar = new TestSettings(values);
        Settings settings = Settings.declare(registrar);
        assertThat(registrar.unused).isEmpty();
        return settings;
    }

    private record Value<T>(T value) implements Parameter<T> {
        @Override
        public Parameter<T> level(int level) {
            return this;
        }

        @Override
        public Parameter<T> jobWide() {
            return this;
        }

        @Override
        public <R> Parameter<R> map(Function<T, R> converter) {
            return new Value<>(converter.apply(value));
        }

        @Override
        public T declare(String help) {
            return value;
        }
    }

    @SuppressWarnings("unchecked")
    private <T> Parameter<T> value(String name, T defaultValue) {
        return new Value<>(unused.containsKey(name) ? (T) unused.remove(name) : defaultValue);
    }

    @Override
    public Parameter<Integer> integer(String name, int defaultValue, int min, int max) {
        return value(name, defaultValue);
    }

    @Override
    public Parameter<Long> size(String name, long defaultValue, long min, long max) {
        return this.<Number>value(name, defaultValue).map(Number::longValue);
    }

    @Override
    public Parameter<Duration> duration(String name, Duration defaultValue, Duration min, Duration max) {
        return value(name, defaultValue);
    }

    @Override
    public Parameter<Boolean> flag(String name, boolean defaultValue) {
        return value(name, defaultValue);
    }

    @Override
    public Parameter<String> text(String name, String defaultValue) {
        return value(name, defaultValue);
    }

    @Override
    public Parameter<List<String>> list(String name) {
        return value(name, List.of());
    }

    @Override
    public <E extends Enum<E>> Parameter<E> choice(String name, E defaultValue) {
        return value(name, defaultValue);
    }
}
