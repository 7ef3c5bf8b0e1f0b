package org.jmca.cli.program;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds the command line of a PE's JVM, from the JDK and the jars that this command itself runs on. */
final class Jvm {
    private static final String COMMAND_ONLY_FOLDER = "/lib/cli/";

    /** The path of the PEs' ahead-of-time cache, which bin/mca sets if that is fresh. */
    private static final String CACHE_PROPERTY = "jmca.cache";

    private static final List<String> OPTION_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");
    private static final List<String> DEFAULTS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            // Its file in /tmp would outlive a killed PE.
            "-XX:-UsePerfData",
            // Standard output is the program's alone.
            "-Xlog:disable",
            // A cache that does not suit the user's options is skipped, which is no reason to warn.
            "-Xlog:all=warning,aot*=off,cds*=off:stderr",
            "-XX:+DisplayVMOutputToStderr");

    private Jvm() {}

    /** The library and its components, without what only the command needs: a program may bring other versions. */
    static List<String> libraryJars() {
        return jars(false);
    }

    static List<String> commandJars() {
        return jars(true);
    }

    private static List<String> jars(boolean commandOnly) {
        List<String> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(":", -1)) {
            String folder = entry.substring(0, entry.lastIndexOf('/') + 1);
            if (!entry.isEmpty() && folder.endsWith(COMMAND_ONLY_FOLDER) == commandOnly) {
                jars.add(entry);
            }
        }
        return jars;
    }

    /** The JVM with our options and the user's, then {@code rest}: the main class or source file, and its arguments. */
    static Invocation invocation(Settings settings, List<String> classPath, List<String> rest) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(DEFAULTS);
        List<String> userOptions = userOptions(settings);
        String cache = System.getProperty(CACHE_PROPERTY);
        if (cache != null && !choosesArchive(userOptions)) {
            command.add("-XX:AOTCache=" + cache);
        }
        if (!choosesCollector(userOptions)) {
            // PEs already fill the cores, and this collector has no threads and the cheapest barriers.
            command.add("-XX:+UseSerialGC");
        }
        settings.properties().forEach((name, value) -> command.add("-D" + name + "=" + value));
        command.addAll(settings.jvmOptions());
        List<String> entries = libraryJars();
        entries.addAll(classPath);
        command.add("-cp");
        command.add(String.join(":", entries));
        command.addAll(rest);
        return new Invocation(command, settings.environment());
    }

    private static List<String> userOptions(Settings settings) {
        List<String> options = new ArrayList<>(settings.jvmOptions());
        for (String variable : OPTION_VARIABLES) {
            options.addAll(List.of(System.getenv().getOrDefault(variable, "").split(" ", -1)));
        }
        return options;
    }

    private static boolean choosesArchive(List<String> options) {
        String all = " " + String.join(" ", options);
        return all.contains("-Xshare")
                || all.contains("SharedArchive")
                || all.contains("-XX:AOT")
                || all.contains(" @");
    }

    /** The JVM refuses two collectors, where the later of other options simply wins. A file may name one too. */
    private static boolean choosesCollector(List<String> options) {
        for (String option : options) {
            if ((option.startsWith("-XX:+Use") && option.endsWith("GC")) || option.startsWith("@")) {
                return true;
            }
        }
        return false;
    }
}
