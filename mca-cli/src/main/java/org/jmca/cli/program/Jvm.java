package org.jmca.cli.program;

import java.io.File;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jmca.cli.os.OwnProcess;
import org.jmca.cli.os.RawText;
import org.jmca.core.profile.FutureGraph;

/**
 * Builds the command line of a PE's JVM, for the JDK that this command itself runs on.
 *
 * <p>A default of ours is left out where the user has made that choice. Placing it first would not do: options in the
 * environment come before the whole command line, and the JVM refuses two collectors or two class archives.
 */
final class Jvm {
    /** The path of the PEs' ahead-of-time cache, which libexec/start.sh sets if that is fresh. */
    private static final String CACHE_PROPERTY = "jmca.cache";

    private final List<String> userOptions;
    private final List<String> command = new ArrayList<>();

    private Jvm(List<String> userOptions) {
        this.userOptions = userOptions;
    }

    /** The JVM with our options and the user's, for {@code main}, which is a class or a source file. */
    static Invocation invocation(
            Settings given, HostShare share, List<String> application, String main, List<String> arguments) {
        Settings settings = InlineSecret.hide(given, OwnProcess.environment());
        ClassPath classPath = ClassPath.around(application);
        Jvm jvm = new Jvm(settings.allJvmOptions());
        List<String> command = jvm.command;
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("--enable-native-access=ALL-UNNAMED");
        // Also with no --profile: jcmd may start a recording later, and the cache suits only the options it was made
        // with.
        command.add(FutureGraph.CLASS_PATH_OPTION);
        // Its file in /tmp would outlive a killed PE.
        jvm.addUnlessChosen("UsePerfData", "-XX:-UsePerfData");
        jvm.keepLogsOffStandardOutput();
        jvm.useCache(classPath);
        jvm.limitHeap(share);
        jvm.chooseCollector(share);
        jvm.useTmpdir();
        settings.properties().forEach((name, value) -> command.add("-D" + name + "=" + value));
        command.addAll(settings.jvmOptions());
        command.add("-cp");
        command.add(String.join(":", classPath.entries()));
        command.add(main);
        command.addAll(arguments);
        return new Invocation(command, settings.environment(), true);
    }

    private void keepLogsOffStandardOutput() {
        addUnlessChosen("DisplayVMOutputTo", "-XX:+DisplayVMOutputToStderr");
        // A cache that does not suit the user's options is skipped, which is no reason to warn.
        boolean loggingComesFirst = Settings.environmentJvmOptions().stream()
                .anyMatch(option -> option.startsWith("-Xlog") || option.startsWith("-verbose"));
        command.addAll(
                loggingComesFirst
                        ? List.of("-Xlog:aot*=off,cds*=off")
                        : List.of("-Xlog:disable", "-Xlog:all=warning,aot*=off,cds*=off:stderr"));
    }

    private void useCache(ClassPath classPath) {
        String cache = System.getProperty(CACHE_PROPERTY);
        boolean otherArchive = chosen("-Xshare") || chosen("SharedArchive") || chosen("-XX:AOT") || hasOptionFile();
        boolean hasRecorder = ModuleLayer.boot().findModule("jdk.jfr").isPresent() && !chosen("--limit-modules");
        if (cache != null && classPath.suitsCache() && !otherArchive && hasRecorder) {
            command.add("-XX:AOTCache=" + cache);
            // A cache suits only the added modules that it was made with, and any option for Flight Recorder adds this.
            command.add("--add-modules=jdk.jfr");
        }
    }

    /** The JVM applies these to the cgroup's limit if there is one, and lets any -Xmx or larger -Xms outrank them. */
    private void limitHeap(HostShare share) {
        if (!chosen("MaxRAMPercentage")) {
            // In millionths, since the JVM reads no exponent.
            String percent =
                    BigDecimal.valueOf((long) (share.heapPercent() * 1e6), 6).toPlainString();
            command.add("-XX:MaxRAMPercentage=" + percent);
            // This one is used in its place where the heap would be below about 125 MiB.
            addUnlessChosen("MinRAMPercentage", "-XX:MinRAMPercentage=" + percent);
            // With a percentage given, the JVM would give up compressed pointers for the sake of a larger heap.
            addUnlessChosen("ErgoHeapSizeLimit", "-XX:ErgoHeapSizeLimit=30g");
        }
    }

    /** These two have the cheapest barriers, and no threads that run beside the program. */
    private void chooseCollector(HostShare share) {
        for (String option : userOptions) {
            if (option.startsWith("-XX:+Use") && option.endsWith("GC")) {
                return;
            }
        }
        if (hasOptionFile()) {
            return;
        }
        if (share.cores() < 2) {
            command.add("-XX:+UseSerialGC");
        } else {
            command.add("-XX:+UseParallelGC");
            addUnlessChosen("ParallelGCThreads", "-XX:ParallelGCThreads=" + share.cores());
        }
    }

    private void useTmpdir() {
        String folder = OwnProcess.environment().getOrDefault("TMPDIR", "");
        if (!folder.isEmpty() && RawText.fitsLocale(folder) && new File(folder).isDirectory()) {
            addUnlessChosen("-Djava.io.tmpdir=", "-Djava.io.tmpdir=" + folder);
        }
    }

    private void addUnlessChosen(String choice, String option) {
        if (!chosen(choice)) {
            command.add(option);
        }
    }

    private boolean chosen(String choice) {
        for (String option : userOptions) {
            if (option.contains(choice)) {
                return true;
            }
        }
        return false;
    }

    /** Such a file may choose anything. */
    private boolean hasOptionFile() {
        for (String option : userOptions) {
            if (option.startsWith("@") || option.startsWith("-XX:VMOptionsFile=") || option.startsWith("-XX:Flags=")) {
                return true;
            }
        }
        return false;
    }
}
