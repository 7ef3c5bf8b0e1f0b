package org.jmca.component.config;

import com.typesafe.config.Config;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jmca.component.config.Setting.Source;
import org.jspecify.annotations.Nullable;

/** Layers the sources of settings. Typesafe Config is loaded only if there is something for it to read. */
public final class Sources {
    /** The property that holds the root of the distribution. */
    public static final String HOME_PROPERTY = "jmca.home";

    private static final String PROPERTY_PREFIX = "mca.";
    private static final String VARIABLE_PREFIX = "MCA_";
    private static final String FILE_VARIABLE = "MCA_CONFIG";

    private final Map<String, String> environment;
    private final Map<String, String> properties;
    private final Diagnostics diagnostics;
    private final Map<String, Setting> settings = new TreeMap<>();
    private int rank;

    public Sources(Map<String, String> environment, Map<String, String> properties, Diagnostics diagnostics) {
        this.environment = environment;
        this.properties = properties;
        this.diagnostics = diagnostics;
    }

    /** Returns the winning setting of each name. {@code loader} finds application.conf if no Config is given. */
    public Map<String, Setting> read(@Nullable Config application, ClassLoader loader) {
        addFileIfPresent(properties.get(HOME_PROPERTY), "etc/mca.conf");
        addFileIfPresent(environment.get("HOME"), ".config/mca/mca.conf");
        if (application != null) {
            add(hocon().read(application));
        } else if (properties.containsKey("config.file")
                || properties.containsKey("config.resource")
                || loader.getResource("application.conf") != null) {
            add(hocon().readApplicationConf(loader));
        }
        addNamedFile(environment.getOrDefault(FILE_VARIABLE, ""));
        add(withPrefix(environment, VARIABLE_PREFIX, Source.ENVIRONMENT));
        add(withPrefix(properties, PROPERTY_PREFIX, Source.COMMAND_LINE));
        return settings;
    }

    private void addFileIfPresent(@Nullable String directory, String name) {
        try {
            if (directory != null && !directory.isEmpty() && Files.exists(Path.of(directory, name))) {
                add(hocon().read(Path.of(directory, name)));
            }
        } catch (InvalidPathException e) {
            diagnostics.warn("cannot look for " + name + ": " + e.getMessage());
        }
    }

    private void addNamedFile(String name) {
        try {
            if (!name.isEmpty()) {
                add(hocon().read(Path.of(name)));
            }
        } catch (InvalidPathException e) {
            diagnostics.problem("cannot read the config file: " + e.getMessage());
        }
    }

    /** Sorted, so that of two spellings of a name the same one wins everywhere. */
    private static List<Setting> withPrefix(Map<String, String> all, String prefix, Source source) {
        List<Setting> found = new ArrayList<>();
        for (Map.Entry<String, String> entry : new TreeMap<>(all).entrySet()) {
            String key = entry.getKey();
            if (key.startsWith(prefix) && !key.equals(FILE_VARIABLE)) {
                String origin = source == Source.ENVIRONMENT ? "the environment variable " + key : "the command line";
                found.add(new Setting(key.substring(prefix.length()), entry.getValue(), origin, source));
            }
        }
        return found;
    }

    private void add(List<Setting> higher) {
        rank++;
        for (Setting setting : higher) {
            settings.put(setting.name(), setting.withRank(rank));
        }
    }

    private Hocon hocon() {
        return new Hocon(environment, diagnostics);
    }
}
