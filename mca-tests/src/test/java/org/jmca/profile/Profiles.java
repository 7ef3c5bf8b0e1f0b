package org.jmca.profile;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jmca.cli.Jobs;
import org.jmca.cli.report.ProfileReport;

/** What the tests of profiles share. */
final class Profiles {
    private Profiles() {}

    /** {@code mca run} with these options, on one of {@link Profiled}'s programs. */
    static Jobs run(String options, String... arguments) {
        List<String> words = new ArrayList<>(List.of(("run " + options).split(" ")));
        words.addAll(List.of("-cp", Jobs.testClasses(), Profiled.class.getName()));
        words.addAll(List.of(arguments));
        return Jobs.mca(words.toArray(String[]::new));
    }

    /** A plain JVM with one option, on one of those programs. */
    static Jobs java(String option, String... arguments) {
        List<String> words = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                option,
                "-cp",
                System.getProperty("java.class.path"),
                Profiled.class.getName()));
        words.addAll(List.of(arguments));
        return Jobs.command(words.toArray(String[]::new));
    }

    static Config report(Path folder) {
        return parse(ProfileReport.read(folder).json());
    }

    static Config parse(String json) {
        return ConfigFactory.parseString(json, ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON));
    }

    /** The report's entry for the line with that comment. */
    static Config site(Config report, String comment) {
        String line = line(comment);
        List<? extends Config> sites = report.getConfigList("sites").stream()
                .filter(site -> site.getString("line").equals(line))
                .toList();
        assertThat(sites).as("%s in %s", comment, report.getList("sites")).hasSize(1);
        return sites.getFirst();
    }

    /** Such as "Profiled.java:12". */
    static String line(String comment) {
        for (String file : List.of("Profiled.java", "ProfiledWaits.java", "ProfiledQueues.java")) {
            List<String> lines = linesOf(file);
            for (int i = 0; i < lines.size(); i++) {
                if (lines.get(i).endsWith("// " + comment)) {
                    return file + ":" + (i + 1);
                }
            }
        }
        throw new IllegalArgumentException("no line has the comment " + comment);
    }

    private static List<String> linesOf(String file) {
        try {
            return Files.readAllLines(Jobs.root().resolve("mca-tests/src/test/java/org/jmca/profile/" + file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
