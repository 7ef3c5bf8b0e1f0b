package org.jmca.component.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jmca.component.Parameter;
import org.jmca.component.Registrar;
import org.jspecify.annotations.Nullable;

/** The parameters that share a prefix: those of one component, one framework or one part of the host. */
public final class ParameterGroup implements Registrar {
    private final Parameters all;
    private final String prefix;
    private final List<Declared<?>> declared = new ArrayList<>();

    ParameterGroup(Parameters all, String prefix) {
        this.all = all;
        this.prefix = prefix;
    }

    /** In the order of their declaration. */
    public List<Declared<?>> declared() {
        return Collections.unmodifiableList(declared);
    }

    /** Says that the declarations broke off, so that a name with this prefix is not to be called unknown. */
    public void abandon() {
        all.excuse(prefix + "_");
    }

    /** The list that is named by the prefix alone. */
    public Parameter<List<String>> selection() {
        return new Declaration<>(this, new Declared<>(prefix, new ValueType.Words(), List.of()), Function.identity());
    }

    @Override
    public Parameter<Integer> integer(String name, int defaultValue, int min, int max) {
        return begin(name, new ValueType.Whole(min, max), defaultValue);
    }

    @Override
    public Parameter<Long> size(String name, long defaultValue, long min, long max) {
        return begin(name, new ValueType.Size(min, max), defaultValue);
    }

    @Override
    public Parameter<Duration> duration(String name, Duration defaultValue, Duration min, Duration max) {
        return begin(name, new ValueType.Time(min, max), defaultValue);
    }

    @Override
    public Parameter<Boolean> flag(String name, boolean defaultValue) {
        return begin(name, new ValueType.Flag(), defaultValue);
    }

    @Override
    public Parameter<String> text(String name, String defaultValue) {
        return begin(name, new ValueType.Text(), defaultValue);
    }

    @Override
    public Parameter<String> secret(String name) {
        return begin(name, new ValueType.Secret(), "");
    }

    @Override
    public Parameter<List<String>> list(String name) {
        return begin(name, new ValueType.Words(), List.of());
    }

    @Override
    public <E extends Enum<E>> Parameter<E> choice(String name, E defaultValue) {
        return begin(name, new ValueType.OneOf<>(defaultValue.getDeclaringClass()), defaultValue);
    }

    @Override
    public void exclusive(Parameter<?>... alternatives) {
        List<Declared<?>> rivals = new ArrayList<>();
        for (Parameter<?> alternative : alternatives) {
            if (!(alternative instanceof Declaration<?, ?> declaration) || declared.contains(declaration.parameter())) {
                throw new IllegalArgumentException("exclusive takes this registrar's parameters, before their declare");
            }
            rivals.add(declaration.parameter());
        }
        all.keepHighest(rivals);
    }

    /** Returns the message with the value and origin of each of this group's settings that it names. */
    public String withOrigins(String message) {
        StringBuilder text = new StringBuilder(message);
        for (Declared<?> parameter : declared) {
            if (parameter.setting != null
                    && Pattern.compile("\\b" + parameter.name + "\\b")
                            .matcher(message)
                            .find()) {
                text.append(
                        " (" + parameter.name + "=" + parameter.valueText() + " is from " + parameter.origin() + ")");
            }
        }
        return text.toString();
    }

    @Override
    public void retired(String name, String why) {
        all.retire(prefix + "_" + name, why);
    }

    private <T> Parameter<T> begin(String name, ValueType<T> type, T defaultValue) {
        if (!Names.isWord(name.replace("_", ""))) {
            throw new IllegalArgumentException(
                    "the parameter name \"" + name + "\" must be lower-case letters, digits and underscores");
        }
        return new Declaration<>(this, new Declared<>(prefix + "_" + name, type, defaultValue), Function.identity());
    }

    @Nullable
    Setting add(Declared<?> parameter) {
        Setting setting = all.claim(parameter.name);
        declared.add(parameter);
        return setting;
    }

    void problem(String text) {
        all.diagnostics.problem(text);
    }
}
