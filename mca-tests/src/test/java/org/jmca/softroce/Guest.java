package org.jmca.softroce;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import org.jmca.cli.Effort;
import org.jmca.cli.Jobs;

/** The Soft-RoCE guest, with a JVM that is prepared to start there as fast as it can. */
final class Guest {
    private final Path folder;
    private final List<String> java = new ArrayList<>();

    /** Packs all that runs there into jars, as a cache of loaded classes needs, and makes one. */
    Guest() throws IOException {
        folder = Files.createTempDirectory(Path.of(Jobs.testClasses()).getParent(), "softroce");
        List<String> entries =
                new ArrayList<>(List.of(System.getProperty("java.class.path").split(":", 0)));
        String example = folder.resolve("example").toString();
        String source = Jobs.root().resolve("examples/IntegerSort.java").toString();
        tool("javac", "-proc:none", "-cp", String.join(":", entries), "-d", example, source);
        entries.add(example);
        entries.add(Jobs.root().resolve("mca-btl-verbs/target/test-classes").toString());
        entries.add(Jobs.root().resolve("mca-fixtures/target/classes").toString());
        entries.removeIf(entry -> entry.isEmpty() || !Files.exists(Path.of(entry)));
        for (int i = 0; i < entries.size(); i++) {
            if (Files.isDirectory(Path.of(entries.get(i)))) {
                String jar = folder.resolve(i + ".jar").toString();
                tool("jar", "--create", "--no-compress", "--file", jar, "-C", entries.get(i), ".");
                entries.set(i, jar);
            }
        }
        java.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        java.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xms256m", "-Xmx512m"));
        // Machine code in the cache would be for this machine's CPU, and not for the guest's.
        java.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-AOTAdapterCaching"));
        java.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", String.join(":", entries)));
        java.add("-D" + Effort.PROPERTY + "=" + Effort.EXHAUSTIVE);
        Path cache = folder.resolve("classes.aot");
        List<String> rehearsal = new ArrayList<>(java);
        rehearsal.addAll(List.of("-XX:AOTCacheOutput=" + cache, Rehearsal.class.getName()));
        Jobs.command(rehearsal.toArray(String[]::new))
                .timeout(Duration.ofMinutes(3))
                .run()
                .expect(0);
        java.add("-XX:AOTCache=" + cache);
    }

    /** Boots the guest, and returns all that a shell script prints there. It starts a JVM with {@code $JAVA}. */
    String run(String script, List<String> arguments, Duration limit) throws IOException {
        Path launcher = folder.resolve("java");
        String command = java.stream().map(Guest::quote).collect(Collectors.joining(" "));
        Files.writeString(launcher, "#!/bin/sh\nexec " + command + " \"$@\"\n");
        require(launcher.toFile().setExecutable(true), "the script can be made executable");
        List<String> words = new ArrayList<>(List.of(Jobs.root() + "/dev/softroce", "env", "JAVA=" + launcher, "bash"));
        words.add(Files.writeString(folder.resolve("script"), script).toString());
        words.addAll(arguments);
        Jobs.Result result = Jobs.command(words.toArray(String[]::new))
                .environment(Map.of("SOFTROCE_TIMEOUT", Long.toString(limit.toSeconds())))
                .timeout(limit.plusMinutes(5))
                .run();
        return Files.readString(Files.writeString(folder.resolve("transcript"), result.out() + result.err()));
    }

    private static String quote(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }

    private static void tool(String name, String... arguments) {
        require(
                ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments) == 0,
                name + " works");
    }

    /** An assertion that costs the guest no library to load. */
    static void require(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError("not so: " + what);
        }
    }
}
