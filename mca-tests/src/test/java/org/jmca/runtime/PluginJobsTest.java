package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.jmca.cli.Jobs;
import org.jmca.component.Component;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Whole jobs with plugins. */
@Test(timeOut = 120_000)
public class PluginJobsTest {
    private Path folder;
    private String core;

    @BeforeClass
    public void prepare() throws IOException {
        folder = Files.createTempDirectory("plugin-jobs");
        core = Jobs.classPathOf(Component.class);
    }

    @AfterClass
    public void clean() throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.toList().reversed()) {
                Files.delete(path);
            }
        }
    }

    /** Builds DIRECTORY/NAME/ with a component's jar and its own version of a library. */
    private Path plugin(String directory, String name, int version, String type, String framework, String module)
            throws IOException {
        Path build = Files.createDirectories(folder.resolve("build").resolve(name));
        Path library = Files.writeString(
                build.resolve("Lib.java"),
                "package lib; public class Lib { public static int version() { return " + version + "; } }");
        Path component = Files.writeString(build.resolve("C.java"), """
                package plug;
                import java.util.function.*;
                import org.jmca.component.*;
                import org.jmca.spi.amo.Atomics;
                public class C implements Component<%1$s> {
                    public Framework<%1$s> framework() { return %2$s; }
                    public String name() { return "%3$s"; }
                    public int defaultPriority() { return 500; }
                    public %1$s init(InitContext<%1$s> context) throws Declined { return %4$s; }
                }
                """.formatted(type, framework, name, module));
        tool("javac", "-proc:none", "-cp", core, "-d", build + "", library + "", component + "");
        Path services = Files.createDirectories(build.resolve("META-INF/services"));
        Files.writeString(services.resolve(Component.class.getName()), "plug.C");
        Path plugin = Files.createDirectories(folder.resolve(directory).resolve(name));
        tool("jar", "-cf", plugin + "/lib.jar", "-C", build + "", "lib");
        tool("jar", "-cf", plugin + "/plug.jar", "-C", build + "", "plug", "-C", build + "", "META-INF");
        return plugin.getParent();
    }

    private static void tool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    public void twoVersionsOfOneLibraryServeOneJobThroughFrameworksOfTheirOwn() throws IOException {
        String framework = "new Framework<>(\"%s\", %s.class, Framework.Choice.ONE, true)";
        plugin("two", "older", 1, "IntSupplier", framework.formatted("a", "IntSupplier"), "lib.Lib::version");
        Path plugins =
                plugin("two", "newer", 2, "LongSupplier", framework.formatted("b", "LongSupplier"), "lib.Lib::version");
        List<String> versions = TestJob.of(2)
                .set("component_path", plugins)
                .call(shmem -> shmem.module(IntSupplier.class).orElseThrow().getAsInt() + " and "
                        + shmem.module(LongSupplier.class).orElseThrow().getAsLong());
        assertThat(versions).containsExactly("1 and 2", "1 and 2");
    }

    public void aBadPluginGetsOneWarningPerJob() throws IOException {
        Path plugins = Files.createDirectory(folder.resolve("bad"));
        Files.writeString(plugins.resolve("half.jar"), "PK");
        Outcome outcome = TestJob.of(3)
                .set("component_path", plugins)
                .expectWarning("half.jar")
                .run(shmem -> shmem.barrier());
        assertThat(outcome.reports()).singleElement().asString().contains("half.jar is truncated");
    }

    public void pesWithDifferentProtocolsAllFailAndSayWhich() throws IOException {
        Path plugins = plugin("amo", "spy", 1, "Atomics", "Atomics.FRAMEWORK", "context.wrap(\"ucp\")");
        TestJob.of(3).set("component_path", plugins).run(shmem -> shmem.allocateLongs(1));
        Outcome outcome = TestJob.of(3).set(1, "component_path", plugins).attempt(shmem -> shmem.barrier());
        for (int pe = 0; pe < 3; pe++) {
            assertThat(outcome.thrownBy(pe).orElseThrow()).hasMessageContainingAll("amo", "spy,ucp", "PE 1");
        }
    }
}
