package org.jmca.component.config;

import java.util.Locale;

/**
 * A value as a user gave it.
 *
 * @param spelling the name as it was written
 * @param origin where it was written, fit to follow "from"
 * @param rank the precedence of its source; the higher one wins
 */
public record Setting(String spelling, String text, String origin, Source source, int rank) {
    /** The kinds of place that settings come from. */
    public enum Source {
        COMMAND_LINE,
        ENVIRONMENT,
        FILE
    }

    private static final String SELECT = "_select";

    Setting(String spelling, String text, String origin, Source source) {
        this(spelling, text, origin, source, 0);
    }

    Setting withRank(int newRank) {
        return new Setting(spelling, text, origin, source, newRank);
    }

    /** The parameter that this sets, in its one normal spelling: {@code btl.select} gives {@code btl}. */
    String name() {
        String name =
                spelling.strip().toLowerCase(Locale.ROOT).replace('.', '_').replace('-', '_');
        boolean selects = name.endsWith(SELECT) && name.indexOf('_') == name.length() - SELECT.length();
        return selects ? name.substring(0, name.indexOf('_')) : name;
    }

    /** Whether it was meant for this very job. Other sources also serve installations with other components. */
    public boolean isForThisJob() {
        return source == Source.COMMAND_LINE;
    }
}
