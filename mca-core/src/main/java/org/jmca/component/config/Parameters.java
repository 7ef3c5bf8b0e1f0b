package org.jmca.component.config;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Matches one stack's settings with the parameters that are declared. */
public final class Parameters {
    private final Map<String, Setting> settings;
    final Diagnostics diagnostics;
    private final Set<String> declared = new TreeSet<>();
    private final Set<String> reported = new HashSet<>();
    private final List<String> excusedPrefixes = new ArrayList<>();

    public Parameters(Map<String, Setting> settings, Diagnostics diagnostics) {
        this.settings = settings;
        this.diagnostics = diagnostics;
    }

    public ParameterGroup group(String prefix) {
        return new ParameterGroup(this, prefix);
    }

    /** What a user gave for that parameter, if anything. */
    public @Nullable Setting setting(String name) {
        return settings.get(name);
    }

    /** Reports, once each, the settings that no parameter declared so far has taken. */
    public void reportUnknownNames() {
        for (Map.Entry<String, Setting> entry : settings.entrySet()) {
            String name = entry.getKey();
            if (!declared.contains(name) && !isExcused(name) && reported.add(name)) {
                Setting setting = entry.getValue();
                diagnostics.complain(
                        setting.isForThisJob(),
                        "unknown parameter \"" + setting.spelling() + "\" (from " + setting.origin()
                                + "); the nearest is " + Names.nearest(name, declared)
                                + ", and `mca info --all` lists them all");
            }
        }
    }

    private boolean isExcused(String name) {
        return excusedPrefixes.stream().anyMatch(name::startsWith);
    }

    @Nullable
    Setting claim(String name) {
        if (!declared.add(name)) {
            throw new IllegalArgumentException("the parameter " + name + " is declared twice");
        }
        return settings.get(name);
    }

    /** Of parameters that exclude each other, overrules all but the one that the highest source sets. */
    void keepHighest(List<Declared<?>> rivals) {
        Map<Declared<?>, Setting> given = new LinkedHashMap<>();
        int highest = 0;
        for (Declared<?> rival : rivals) {
            Setting setting = settings.get(rival.name);
            if (setting != null && rival.isChangedBy(setting)) {
                given.put(rival, setting);
                highest = Math.max(highest, setting.rank());
            }
        }
        List<String> winners = new ArrayList<>();
        for (Map.Entry<Declared<?>, Setting> entry : given.entrySet()) {
            if (entry.getValue().rank() == highest) {
                winners.add(entry.getKey().name + " (from " + entry.getValue().origin() + ")");
            }
        }
        for (Map.Entry<Declared<?>, Setting> entry : given.entrySet()) {
            if (entry.getValue().rank() < highest) {
                entry.getKey().overruledBy = winners.getFirst();
            }
        }
        if (winners.size() > 1) {
            diagnostics.problem(String.join(" and ", winners) + " exclude each other; keep one of them");
        }
    }

    void retire(String name, String why) {
        Setting setting = settings.get(name);
        if (setting != null && reported.add(name)) {
            diagnostics.warn("the parameter " + name + " (from " + setting.origin() + ") has no effect: " + why
                    + "; remove the setting");
        }
    }

    void excuse(String prefix) {
        excusedPrefixes.add(prefix);
    }
}
