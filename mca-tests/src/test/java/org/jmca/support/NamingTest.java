package org.jmca.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** Classes named *IT run side by side in one JVM, where a job's leak checks would find what the others have open. */
public class NamingTest {
    @Test
    public void noIntegrationTestRunsAJobInThisJvm() throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Path.of("src/test/java"))) {
            sources = files.filter(file -> file.toString().endsWith("IT.java")).toList();
        }
        assertThat(sources).isNotEmpty();
        for (Path source : sources) {
            assertThat(Files.readAllLines(source))
                    .withFailMessage("%s uses TestJob: move those tests to a class named *Test", source)
                    .doesNotContain("import " + TestJob.class.getName() + ";");
        }
    }
}
