package org.jmca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.jmca.component.Component;
import org.jmca.shmem.Shmem;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Follows docs/plugins.md in an empty folder. */
@Test(timeOut = 120_000)
public class PluginGuideIT {
    private Path folder;

    @BeforeClass
    public void makeFolder() throws IOException {
        folder = Files.createTempDirectory("plugin-guide");
    }

    @AfterClass
    public void removeFolder() {
        Jobs.command("rm", "-r", folder.toString()).run().expect(0);
    }

    public void theGuideWorksAsItIsWritten() throws IOException {
        String guide = Files.readString(Jobs.root().resolve("docs/plugins.md"));
        Files.writeString(folder.resolve("Racks.java"), firstBlock(guide, "java"));
        String path = System.getProperty("java.home") + "/bin:"
                + Path.of(Jobs.script()).getParent() + ":" + System.getenv("PATH");
        Jobs.Result result = Jobs.command("sh", "-ec", firstBlock(guide, "sh"))
                .environment(Map.of("CORE", Jobs.classPathOf(Component.class), "PATH", path))
                .directory(folder)
                .run()
                .expect(0);
        assertThat(result.out()).contains("sbgp/racks", "sbgp_racks_hosts = 2", "rack 0", "rack 1");
        assertThat(result.err()).isEmpty();
    }

    /** dev/check-plugin builds that project, and counts the contract tests that run. */
    public void theDocumentedTestSetUpIsTheExamples() throws IOException {
        String pom = Files.readString(Jobs.root().resolve("examples/plugin/pom.xml"))
                .replace("${jmca.version}", Shmem.version());
        String page = Files.readString(Jobs.root().resolve("docs/testing.md"));
        assertThat(Pattern.compile("(?s)```xml\n(.*?)```").matcher(page).results())
                .hasSize(2)
                .allSatisfy(block -> assertThat(pom).containsIgnoringWhitespaces(block.group(1)));
    }

    private static String firstBlock(String page, String language) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(page)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
