package org.jmca.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.program.Settings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that every command takes, as a picocli mixin. */
public final class CommonOptions {
    private static final String HOME_PROPERTY = "jmca.home";

    @Option(
            names = "--mca",
            arity = "2",
            preprocessor = NameCheck.class,
            paramLabel = "NAME VALUE",
            hideParamSyntax = true,
            description = "Set a parameter. \"mca info --all\" lists them.")
    List<String> parameters = new ArrayList<>();

    /**
     * Open MPI 5's mpirun rewrites {@code --mca} also among its program's arguments, where the name's first part begins
     * like one of its own frameworks: {@code --mca pmi pmix} arrives as {@code --pmixmca pmi pmix}.
     */
    @Option(
            names = {"--pmixmca", "--prtemca"},
            arity = "2",
            hidden = true)
    List<String> rewrittenParameters = new ArrayList<>();

    @Option(names = "--config", paramLabel = "FILE", description = "Read parameters from this file.")
    @Nullable
    String config;

    @Option(names = "--plugins", paramLabel = "DIR", description = "Load the plugins in this folder too.")
    List<String> plugins = new ArrayList<>();

    @Option(
            names = "-J",
            paramLabel = "OPTION",
            description = "Pass an option to each PE's JVM, as in -J-Xmx4g. {pe} in it becomes the PE's number.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    /** What these options add to a PE's surroundings. */
    public Settings settings() {
        Map<String, String> properties = new LinkedHashMap<>();
        for (List<String> pairs : List.of(parameters, rewrittenParameters)) {
            for (int i = 0; i < pairs.size(); i += 2) {
                properties.put("mca." + pairs.get(i), pairs.get(i + 1));
            }
        }
        if (!plugins.isEmpty()) {
            properties.put("jmca.plugins", pluginPath());
        }
        String home = System.getProperty(HOME_PROPERTY);
        if (home != null) {
            properties.put(HOME_PROPERTY, home);
        }
        for (String option : jvmOptions) {
            if (!option.startsWith("-") && !option.startsWith("@")) {
                throw CommandException.usage("-J takes a JVM option with its dash, as in -J-Xmx4g, not " + option);
            }
        }
        Map<String, String> environment = config == null
                ? Map.of()
                : Map.of("MCA_CONFIG", Path.of(config).toAbsolutePath().toString());
        return new Settings(properties, environment, jvmOptions);
    }

    private String pluginPath() {
        List<String> folders = new ArrayList<>();
        for (String folder : plugins) {
            if (!Files.isDirectory(Path.of(folder))) {
                throw CommandException.usage("--plugins " + folder + ": there is no such folder");
            }
            folders.add(Path.of(folder).toAbsolutePath().toString());
        }
        return String.join(":", folders);
    }

    /** Refuses {@code --mca name=value} before the next word, which may be the program, is taken for a value. */
    static final class NameCheck implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            if (!words.isEmpty() && (words.peek().isEmpty() || words.peek().contains("="))) {
                throw new ParameterException(
                        command.commandLine(),
                        "--mca takes a name and a value as two words, not \""
                                + words.peek().replaceFirst("(?is)(secret=).*", "$1...") + "\"");
            }
            return false;
        }
    }
}
