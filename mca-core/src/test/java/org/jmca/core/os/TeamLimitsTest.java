package org.jmca.core.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The limits, read from a pretended {@code /proc}. */
public class TeamLimitsTest {
    /** What {@link ProcessLimits} leaves for the JVM. */
    private static final int SPARE = 2048;

    private Path root;

    @BeforeMethod
    public void makeProc() throws IOException {
        root = Files.createTempDirectory("proc");
        Files.createDirectories(root.resolve("proc/self/fd"));
        Files.createDirectories(root.resolve("proc/sys/vm"));
        Files.writeString(root.resolve("proc/sys/vm/max_map_count"), SPARE + 100 + "\n");
        Files.writeString(root.resolve("proc/self/maps"), "");
        allowDescriptors(1024);
    }

    @AfterMethod
    public void removeProc() throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
    }

    @Test
    public void teamsAreAdmittedUpToTheLimitWhetherTheyHaveMappedYetOrNot() throws IOException {
        TeamLimits limits = new TeamLimits(new ProcessLimits(root));
        for (int open = 0; open < 100; open++) {
            int unused = open / 2;
            Files.writeString(root.resolve("proc/self/maps"), "a mapping\n".repeat(open - unused));
            assertThat(limits.objection(() -> unused)).as("with %d open", open).isNull();
        }
        assertThat(limits.objection(() -> 50)).contains("vm.max_map_count is 2148");
        assertThat(limits.objection(() -> 49)).isNull();
    }

    @Test
    public void descriptorsAreCheckedForEveryTeam() throws IOException {
        TeamLimits limits = new TeamLimits(new ProcessLimits(root));
        assertThat(limits.objection(() -> 0)).isNull();
        allowDescriptors(32);
        assertThat(limits.objection(() -> 0)).contains("ulimit -n is 32");
    }

    private void allowDescriptors(int count) throws IOException {
        Files.writeString(root.resolve("proc/self/limits"), "Max open files  " + count + "  " + count + "  files\n");
    }
}
