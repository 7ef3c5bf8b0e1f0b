package org.jmca.shmem;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.testng.annotations.Test;

public class VersionTest {
    @Test
    public void theVersionIsThatOfTheBuild() {
        assertThat(Path.of("pom.xml")).content().contains("<version>" + Shmem.version() + "</version>");
    }
}
