package org.jmca.component.select;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The value of a framework's own parameter: {@code a,b} for only these, {@code ^a,b} for all but these. */
record SelectionFilter(boolean excludes, List<String> names) {
    static SelectionFilter parse(List<String> words) {
        boolean excludes = words.isEmpty() || words.getFirst().startsWith("^");
        List<String> names = new ArrayList<>();
        for (String word : words) {
            if (word.startsWith("^") && !excludes) {
                throw new IllegalArgumentException(
                        "it mixes include and exclude; write a,b for only these, or ^a,b for all but these");
            }
            names.add((word.startsWith("^") ? word.substring(1) : word).strip().toLowerCase(Locale.ROOT));
        }
        return new SelectionFilter(excludes, names);
    }

    boolean admits(String name) {
        return names.contains(name) != excludes;
    }

    boolean demands(String name) {
        return !excludes && names.contains(name);
    }

    @Override
    public String toString() {
        return (excludes ? "^" : "") + String.join(",", names);
    }
}
