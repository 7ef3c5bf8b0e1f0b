package org.jmca.cli.program;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.testng.annotations.Test;

/** What an application brings wins over the distribution's jars, and two versions of JMCA never meet. */
public class ClassPathTest {
    private static final List<String> JMCA = List.of("/d/lib/mca-core.jar", "/d/lib/mca-btl-tcp.jar");
    private static final List<String> JARS = List.of(JMCA.get(0), JMCA.get(1), "/d/lib/config.jar");
    private static final String CORE = "org/jmca/shmem/Shmem.class";

    @Test
    public void anApplicationThatBringsNothingOfOursComesLastAndKeepsTheCache() throws IOException {
        String app = jar(Map.of("Main.class", ""));
        assertThat(around(app)).isEqualTo(new ClassPath(List.of(JARS.get(0), JARS.get(1), JARS.get(2), app), true));
    }

    @Test
    public void itsOwnLibrariesComeFirstAlsoThroughAManifest() throws IOException {
        for (String library : List.of("com/sun/jna/Native.class", "com/typesafe/config/Config.class")) {
            String app = jar(Map.of("META-INF/MANIFEST.MF", "Class-Path: " + name(jar(Map.of(library, ""))) + "\n"));
            assertThat(around(app).entries()).startsWith(app).containsAll(JARS);
            assertThat(around(app).suitsCache()).isFalse();
        }
    }

    @Test
    public void anotherOrAnUnknownVersionOfJmcaGetsNoneOfOurs() throws IOException {
        for (String app : List.of(jar(Map.of(CORE, "", pom("mca-core"), "version=1")), jar(Map.of(CORE, "")))) {
            assertThat(around(app).entries()).containsExactly(app, "/d/lib/config.jar");
        }
    }

    @Test
    public void ourOwnVersionGetsTheComponentsThatItLacks() throws IOException {
        String app = jar(Map.of(CORE, "", pom("mca-core"), "version=2"));
        assertThat(around(app).entries()).startsWith(app).containsAll(JARS);
    }

    @Test
    public void aMixIsRefused() throws IOException {
        String component = jar(Map.of(pom("mca-btl-tcp"), "version=1"));
        assertThatThrownBy(() -> around(component))
                .hasMessageContaining("1 (mca-btl-tcp in " + component + ") and 2 (this mca)");
        String core = jar(Map.of(CORE, "", pom("mca-core"), "version=3"));
        assertThatThrownBy(() -> around(core, component)).hasMessageContaining("and 3 (mca-core in " + core);
    }

    @Test
    public void aWildcardTakesTheJarsThatJavaTakes() throws IOException {
        Path folder = Files.createTempDirectory("lib");
        folder.toFile().deleteOnExit();
        for (String name : List.of("a.jar", "b.JAR", "c.Jar", "d.zip")) {
            Files.createFile(folder.resolve(name)).toFile().deleteOnExit();
        }
        assertThat(ClassPath.expand(List.of(folder + "/*")))
                .containsExactlyInAnyOrder(folder + "/a.jar", folder + "/b.JAR");
    }

    private static ClassPath around(String... application) {
        return ClassPath.around(List.of(application), JARS, "2");
    }

    private static String pom(String module) {
        return "META-INF/maven/org.jmca/" + module + "/pom.properties";
    }

    private static String name(String path) {
        return Path.of(path).getFileName().toString();
    }

    private static String jar(Map<String, String> files) throws IOException {
        Path file = Files.createTempFile("app", ".jar");
        file.toFile().deleteOnExit();
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (Map.Entry<String, String> each : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(each.getKey()));
                zip.write(each.getValue().getBytes(UTF_8));
            }
        }
        return file.toString();
    }
}
