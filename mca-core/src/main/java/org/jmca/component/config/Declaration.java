package org.jmca.component.config;

import java.util.function.Function;
import org.jmca.component.Parameter;

/**
 * A parameter on its way to being declared.
 *
 * @param <S> the type that is read from the text
 * @param <T> the type after the declarer's own conversions
 */
record Declaration<S, T>(ParameterGroup group, Declared<S> parameter, Function<S, T> converter)
        implements Parameter<T> {
    @Override
    public Parameter<T> level(int level) {
        if (level < 1 || level > 9) {
            throw new IllegalArgumentException("the level of " + parameter.name + " must be 1 to 9, not " + level);
        }
        parameter.level = level;
        return this;
    }

    @Override
    public Parameter<T> jobWide() {
        parameter.jobWide = true;
        return this;
    }

    @Override
    public <R> Parameter<R> map(Function<T, R> next) {
        return new Declaration<>(group, parameter, converter.andThen(next));
    }

    @Override
    public T declare(String help) {
        parameter.help = help;
        Setting setting = group.add(parameter);
        if (setting != null && parameter.overruledBy == null) {
            try {
                return accept(setting);
            } catch (IllegalArgumentException e) {
                group.problem("bad value " + parameter.type.quote(setting.text()) + " for " + parameter.name + " (from "
                        + setting.origin() + "): " + e.getMessage());
            }
        }
        return converter.apply(parameter.defaultValue);
    }

    private T accept(Setting setting) {
        S value = parameter.type.parse(setting.text());
        if (value == null) {
            throw new IllegalArgumentException("expected " + parameter.type.expected());
        }
        T converted = converter.apply(value);
        parameter.value = value;
        parameter.setting = setting;
        return converted;
    }
}
