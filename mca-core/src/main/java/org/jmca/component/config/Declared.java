package org.jmca.component.config;

import org.jspecify.annotations.Nullable;

/** A parameter that has been declared, with its value. The texts are made only when somebody asks. */
public final class Declared<T> {
    final String name;
    final ValueType<T> type;
    final T defaultValue;
    T value;

    @Nullable
    Setting setting;

    /** Set if a parameter that excludes this one has won, so that this one's setting is ignored. */
    @Nullable
    String overruledBy;

    int level = 3;
    boolean jobWide;
    String help = "";

    Declared(String name, ValueType<T> type, T defaultValue) {
        this.name = name;
        this.type = type;
        this.defaultValue = defaultValue;
        this.value = defaultValue;
    }

    public String name() {
        return name;
    }

    public String type() {
        return type.name();
    }

    public String range() {
        return type.range();
    }

    public String defaultText() {
        return type.format(defaultValue);
    }

    public String valueText() {
        return type.format(value);
    }

    /** Whether this setting asks for anything but the default. */
    boolean isChangedBy(Setting given) {
        try {
            return !defaultValue.equals(type.parse(given.text()));
        } catch (IllegalArgumentException badValue) {
            return true;
        }
    }

    public String origin() {
        if (overruledBy != null) {
            return "default, overruled by " + overruledBy;
        }
        return setting == null ? "default" : setting.origin();
    }

    public int level() {
        return level;
    }

    public boolean jobWide() {
        return jobWide;
    }

    public String help() {
        return help;
    }
}
