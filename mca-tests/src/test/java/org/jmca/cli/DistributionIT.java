package org.jmca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** The archive, unpacked outside the checkout in a path with spaces and called through a link. */
public class DistributionIT {
    private Path folder;
    private Path home;
    private String link;

    @BeforeClass
    public void unpack() throws IOException {
        folder = Files.createTempDirectory("jmca archive");
        home = Files.createDirectory(folder.resolve("my tools"));
        String archive = System.getProperty("mcatest.archive");
        Jobs.command("tar", "xzf", archive, "--strip-components=1", "-C", home.toString())
                .run()
                .expect(0);
        link = Files.createSymbolicLink(folder.resolve("mca"), Path.of("my tools/bin/mca"))
                .toString();
    }

    @AfterClass
    public void remove() {
        Jobs.command("rm", "-r", folder.toString()).run().expect(0);
    }

    @Test(groups = "system")
    public void runsIntegerSortAndUsesItsCacheOnlyWhileThatIsFresh() throws IOException {
        Jobs.Result result = Jobs.command(link, "run", "-n", "3", "my tools/examples/IntegerSort.java", "S")
                .directory(folder)
                .timeout(Duration.ofMinutes(3))
                .run();
        assertThat(result.expect(0).out()).contains("verified");
        assertThat(result.err()).isEmpty();

        assertThat(sourceOfShmem()).contains("shared objects file");
        assertThat(sourceOfShmem("-J-XX:FlightRecorderOptions:repository=" + folder))
                .as("with the option that a profile brings")
                .contains("shared objects file");
        Files.setLastModifiedTime(home.resolve("lib/mca-core.jar"), FileTime.fromMillis(0));
        assertThat(sourceOfShmem()).contains("mca-core.jar");
    }

    @Test
    public void hasItsPartsAndCompletesCommands() {
        assertThat(home.resolve("plugins")).isDirectory();
        assertThat(home.resolve("etc/mca.conf")).isRegularFile();
        assertThat(home.resolve("LICENSE")).isRegularFile();
        String complete = "source \"$0\"; COMP_WORDS=(mca ru); COMP_CWORD=1; COMP_LINE='mca ru'; _complete_mca;"
                + " echo \"${COMPREPLY[@]}\"";
        assertThat(Jobs.command("bash", "-c", complete, home + "/share/bash-completion/completions/mca")
                        .run()
                        .out())
                .isEqualToIgnoringWhitespace("run");
    }

    @Test
    public void passesOverAnOlderJavaHome() throws IOException {
        Path old = Files.createDirectories(folder.resolve("jdk17/bin")).getParent();
        Files.writeString(old.resolve("release"), "JAVA_VERSION=\"17.0.15\"\n");
        Files.createSymbolicLink(old.resolve("bin/java"), Path.of("/bin/false"));
        Map<String, String> environment = Map.of(
                "JAVA_HOME", old.toString(), "PATH", System.getProperty("java.home") + "/bin:" + System.getenv("PATH"));
        assertThat(Jobs.command(link, "--version")
                        .environment(environment)
                        .run()
                        .expect(0)
                        .out())
                .matches("JMCA \\d\\S* on Java \\S+\n");
    }

    private String sourceOfShmem(String... options) {
        List<String> words = new ArrayList<>(List.of(link, "exec", "-J-Xlog:class+load"));
        words.addAll(List.of(options));
        words.addAll(List.of("-cp", Jobs.testClasses(), Probe.class.getName(), "sum"));
        return Jobs.command(words.toArray(String[]::new))
                .run()
                .expect(0)
                .out()
                .lines()
                .filter(line -> line.contains(" org.jmca.shmem.Shmem source"))
                .findFirst()
                .orElseThrow();
    }
}
