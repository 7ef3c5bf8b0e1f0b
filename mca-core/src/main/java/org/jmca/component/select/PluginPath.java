package org.jmca.component.select;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jmca.component.Registrar;
import org.jmca.component.config.Setting;
import org.jmca.component.config.Sources;

/** Lists the plugins of all plugin directories, in the order that decides between components of one name. */
final class PluginPath {
    static final int MAX_PLUGINS = 256;

    private final SelectorState state;
    private final List<Path> plugins = new ArrayList<>();
    private final Set<Path> directories = new HashSet<>();

    PluginPath(SelectorState state) {
        this.state = state;
    }

    List<Path> plugins(Registrar registrar, Map<String, String> properties) {
        List<String> configured = registrar
                .list("path")
                .level(2)
                .declare("Directories of plugins, searched after those of --plugins and before the distribution's.");
        addAll(properties.getOrDefault("jmca.plugins", ""), "--plugins", true);
        Setting setting = state.parameters.setting("component_path");
        if (setting != null) {
            String origin = "component_path in " + setting.origin();
            addAll(String.join(File.pathSeparator, configured), origin, setting.isForThisJob());
        }
        String home = properties.get(Sources.HOME_PROPERTY);
        if (home != null && new File(home, "plugins").isDirectory()) {
            add(home + "/plugins", "the distribution", false);
        }
        return plugins;
    }

    private void addAll(String path, String origin, boolean required) {
        String home = state.environment.get("HOME");
        for (String entry : path.split(File.pathSeparator, -1)) {
            if (!entry.isEmpty()) {
                add(home != null && entry.startsWith("~/") ? home + entry.substring(1) : entry, origin, required);
            }
        }
    }

    private void add(String directory, String origin, boolean required) {
        String subject = "the plugin directory " + directory + " (from " + origin + ")";
        try {
            Path real = Path.of(directory).toRealPath();
            List<Path> found = directories.add(real) ? list(real) : List.of();
            if (plugins.size() + found.size() > MAX_PLUGINS) {
                state.diagnostics.problem(subject + " brings the number of plugins past the limit of " + MAX_PLUGINS
                        + "; each jar and each folder counts, so put a plugin's dependencies in a folder with it");
            } else {
                plugins.addAll(found);
            }
        } catch (NoSuchFileException e) {
            state.diagnostics.complain(required, subject + " does not exist");
        } catch (IOException | InvalidPathException | DirectoryIteratorException e) {
            state.diagnostics.complain(required, "cannot read " + subject + ": " + e);
        }
    }

    /** A jar given in place of a directory is taken as one plugin. */
    private static List<Path> list(Path directory) throws IOException {
        if (directory.toString().endsWith(".jar") && Files.isRegularFile(directory)) {
            return List.of(directory);
        }
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                String name = entry.getFileName().toString();
                if (!name.startsWith(".") && (name.endsWith(".jar") || Files.isDirectory(entry))) {
                    found.add(entry);
                }
                if (found.size() > MAX_PLUGINS) {
                    break;
                }
            }
        }
        Collections.sort(found);
        return found;
    }
}
