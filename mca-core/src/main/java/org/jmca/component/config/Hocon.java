package org.jmca.component.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigResolver;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import com.typesafe.config.ConfigValueType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Flattens HOCON to settings. A source with a mistake is reported, and gives none. */
final class Hocon {
    private static final String WRAPPER = "mca";

    private final ConfigResolveOptions resolving;
    private final Diagnostics diagnostics;

    private record Leaf(String path, ConfigValue value) {}

    /** Lets {@code ${NAME}} see the stack's environment, which need not be the process's. */
    private record Variables(Map<String, String> environment) implements ConfigResolver {
        @Override
        public @Nullable ConfigValue lookup(String name) {
            String value = environment.get(name);
            return value == null ? null : ConfigValueFactory.fromAnyRef(value, "the environment variable " + name);
        }

        @Override
        public ConfigResolver withFallback(ConfigResolver fallback) {
            return this;
        }
    }

    Hocon(Map<String, String> environment, Diagnostics diagnostics) {
        this.resolving = ConfigResolveOptions.noSystem().appendResolver(new Variables(environment));
        this.diagnostics = diagnostics;
    }

    /** Reads one of our own files, in which the wrapper is optional. */
    List<Setting> read(Path file) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            String cause = !Files.exists(file) ? "it does not exist" : "it is not a readable, regular file";
            diagnostics.problem("cannot read the config file " + file + ": " + cause);
            return List.of();
        }
        try {
            ConfigParseOptions options =
                    ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setAllowMissing(false);
            return flatten(ConfigFactory.parseFile(file.toFile(), options).resolve(resolving));
        } catch (ConfigException e) {
            return refuse(e);
        }
    }

    List<Setting> readApplicationConf(ClassLoader loader) {
        try {
            return read(ConfigFactory.defaultApplication(loader));
        } catch (ConfigException e) {
            return refuse(e);
        }
    }

    /** Reads what is under the wrapper. The rest is the application's, and need not even resolve. */
    List<Setting> read(Config application) {
        try {
            Config ours = application.resolve(resolving.setAllowUnresolved(true)).withOnlyPath(WRAPPER);
            return flatten(ours.resolve(resolving));
        } catch (ConfigException e) {
            return refuse(e);
        }
    }

    private List<Setting> refuse(ConfigException e) {
        String hint = e instanceof ConfigException.Parse && !(e instanceof ConfigException.UnresolvedSubstitution)
                ? "\nPut a value with a comma, a colon or ^ in double quotes: btl.select = \"sm,tcp\""
                : "";
        diagnostics.problem("bad config file " + e.getMessage() + hint);
        return List.of();
    }

    /** In the order of lines, so that of two spellings of a name the later wins. */
    private static List<Setting> flatten(Config config) {
        List<Leaf> leaves = new ArrayList<>();
        collect("", config.root(), leaves);
        leaves.sort(Comparator.comparingInt((Leaf leaf) -> leaf.value().origin().lineNumber())
                .thenComparing(Leaf::path));
        return leaves.stream().map(Hocon::toSetting).toList();
    }

    private static void collect(String prefix, ConfigObject group, List<Leaf> leaves) {
        group.forEach((key, value) -> {
            if (value instanceof ConfigObject inner) {
                collect(prefix + key + ".", inner, leaves);
            } else if (value.valueType() != ConfigValueType.NULL) {
                leaves.add(new Leaf(prefix + key, value));
            }
        });
    }

    private static Setting toSetting(Leaf leaf) {
        String path = leaf.path();
        String name = path.startsWith(WRAPPER + ".") ? path.substring(WRAPPER.length() + 1) : path;
        return new Setting(name, text(name, leaf.value()), describe(leaf.value().origin()), Setting.Source.FILE);
    }

    private static String text(String name, ConfigValue value) {
        if (value instanceof ConfigList list) {
            return list.stream().map(item -> text(name, item)).collect(Collectors.joining(","));
        }
        if (value instanceof ConfigObject || value.valueType() == ConfigValueType.NULL) {
            throw new ConfigException.BadValue(value.origin(), name, "a list may hold only words and numbers");
        }
        // Unlike unwrapped(), this keeps a number as it was written.
        return value.atKey("value").getString("value");
    }

    private static String describe(ConfigOrigin origin) {
        String file = origin.resource() != null ? origin.resource() : origin.filename();
        if (file == null) {
            return "the application's Config (" + origin.description() + ")";
        }
        return origin.lineNumber() < 0 ? file : file + ":" + origin.lineNumber();
    }
}
