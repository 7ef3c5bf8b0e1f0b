package org.jmca.profile;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.jmca.cli.Jobs;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** A user with a module of their own follows the report's notes. */
@Test(groups = "system", singleThreaded = true, timeOut = 180_000)
public class ModulePathProfileIT {
    private static final String PROGRAM = """
            package app;
            import java.util.concurrent.CompletableFuture;
            import org.jmca.shmem.*;
            public class App {
                public static void main(String[] args) {
                    Shmem.run(shmem -> {
                        if (shmem.myPe() == 1) {
                            Thread.sleep(1000);
                            shmem.world().send(0, 0, Span.of(new long[1]));
                            return;
                        }
                        var promise = new CompletableFuture<Object>();
                        shmem.world().receiveAsync(1, 0, Span.of(new long[1])).thenAccept(promise::complete);
                        promise.join();
                    });
                }
            }
            """;

    private Path folder;

    @BeforeMethod(alwaysRun = true)
    public void makeFolder() throws IOException {
        folder = Files.createTempDirectory("jmca-module");
    }

    @AfterMethod(alwaysRun = true)
    public void deleteFolder() throws IOException {
        Profiles.delete(folder);
    }

    public void eachNoteNamesTheNextOptionAndThePromiseCountsThroughout() throws IOException {
        String modules = compile();
        List<String> options = new ArrayList<>();

        for (String hidden : List.of("java.base/java.util.concurrent", "app/app")) {
            String option = "--add-opens=" + hidden + "=org.jmca.core";
            assertThat(notesOfRun(modules, options)).singleElement().asString().contains(option);
            options.add(option);
        }

        assertThat(notesOfRun(modules, options)).isEmpty();
    }

    /** Returns the module path. */
    private String compile() throws IOException {
        String library =
                Path.of(Jobs.script()).getParent().resolveSibling("lib").toString();
        String classes = folder.resolve("classes").toString();
        Path module = Files.writeString(folder.resolve("module-info.java"), "module app { requires org.jmca.all; }");
        Path source = Files.writeString(folder.resolve("App.java"), PROGRAM);
        String[] arguments = {"-p", library, "-d", classes, module.toString(), source.toString()};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
        return library + ":" + classes;
    }

    private List<String> notesOfRun(String modules, List<String> options) {
        Path profile = folder.resolve("profile");
        List<String> words = new ArrayList<>(List.of("run", "-n", "2", "--profile", profile.toString(), "--"));
        words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        words.addAll(options);
        words.addAll(List.of("--enable-native-access=org.jmca.core", "-p", modules, "-m", "app/app.App"));
        Jobs.mca(words.toArray(String[]::new)).run().expect(0);

        Config report = Profiles.report(profile);
        assertThat(report.getConfigList("sites"))
                .filteredOn(site -> site.getString("call").equals("Future.join"))
                .singleElement()
                .returns(1, site -> site.getInt("lastPe"));
        return report.getStringList("notes");
    }
}
