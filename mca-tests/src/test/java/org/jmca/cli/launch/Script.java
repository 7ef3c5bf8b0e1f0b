package org.jmca.cli.launch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jmca.cli.Jobs;

/** Runs a shell script in an empty folder, with {@code $MCA}, {@code $JAVA}, {@code $CLASSES} and {@code $PROGRAM}. */
final class Script {
    private Script() {}

    static Jobs.Result run(String script) {
        Path folder = folder();
        try {
            return Jobs.command("bash", "-c", script)
                    .directory(folder)
                    .environment(variables())
                    .run();
        } finally {
            Jobs.command("rm", "-r", folder.toString()).run().expect(0);
        }
    }

    static Map<String, String> variables() {
        return Map.of(
                "MCA", Jobs.script(),
                "JAVA", System.getProperty("java.home") + "/bin/java",
                "CLASSES", Jobs.testClasses(),
                "PROGRAM", LaunchProgram.class.getName(),
                "ROOT", Jobs.root().toString());
    }

    private static Path folder() {
        try {
            return Files.createTempDirectory("jmca-script");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
