package org.jmca.component.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jmca.component.Component;
import org.jmca.component.Folders;
import org.jmca.component.Framework;
import org.jmca.component.application.Probe;
import org.jmca.component.select.Selector;
import org.jspecify.annotations.Nullable;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Puts good and bad plugins in one directory, and loads it with core on the class path and on the module path. */
public class PluginsTest {
    private static final String NATIVE_CALL = "java.lang.foreign.MemorySegment.NULL.reinterpret(8).byteSize()";

    private final Map<String, List<String>> output = new HashMap<>();
    private Path folder;
    private Path plugins;
    private Jars jars;

    @BeforeClass
    public void build() throws Exception {
        folder = Files.createTempDirectory("plugin test").toRealPath();
        plugins = folder.resolve("plugins");
        jars = new Jars(folder.resolve("classes"));
        compile();
        packGood();
        packBad();
        String core = Jars.locationOf(Component.class) + ":" + Jars.locationOf(Config.class) + ":"
                + Jars.locationOf(Nullable.class);
        String application = Jars.locationOf(Probe.class) + ":"
                + jars.jar("greet.Greeter", "lib.Lib").write(folder.resolve("application.jar"));
        probe("class path", "--enable-native-access=ALL-UNNAMED", "-cp", core + ":" + application);
        probe(
                "module path",
                "--enable-native-access=org.jmca.core",
                "-p",
                core,
                "--add-modules=org.jmca.core",
                "-cp",
                application);
    }

    @AfterClass
    public void clean() throws IOException {
        Folders.delete(folder);
    }

    private void component(String className, String name, String module, String members) throws IOException {
        jars.source(
                className, """
                import org.jmca.component.*;
                public class %s implements Component<String> {
                    public Framework<String> framework() {
                        return new Framework<>("demo", String.class, Framework.Choice.SEVERAL, true);
                    }
                    public String name() { return "%s"; }
                    public int defaultPriority() { return 1; }
                    public String init(InitContext<String> context) { return "" + %s; }
                    %s
                }
                """.formatted(className.substring(className.lastIndexOf('.') + 1), name, module, members));
    }

    private void compile() throws IOException {
        component("plain.C", "plain", "word + " + NATIVE_CALL, """
                String word;
                public void register(Registrar r) { word = r.text("word", "unset").declare("A word."); }""");
        component(
                "modular.C",
                "modular",
                "getClass().getModule().getName() + " + NATIVE_CALL
                        + " + (getClass().getResourceAsStream(\"r.txt\") != null)",
                "");
        component("Unpackaged", "unpackaged", "1", "public static Unpackaged provider() { return new Unpackaged(); }");
        component("older.C", "older", "lib.Lib.version()", "");
        component("newer.C", "newer", "lib.Lib.version()", "");
        component("copies.C", "copies", "sharesConfig()", """
                boolean sharesConfig() {
                    try {
                        return Class.forName("com.typesafe.config.Config").getClassLoader() != getClass().getClassLoader();
                    } catch (ClassNotFoundException e) { return false; }
                }""");
        component("bad.Needy", "needy", "new absent.Absent()", "");
        component("unmet.C", "unmet", "new absent.Absent()", "");
        component("bad.Plain", "bad", "1", "");
        component("bad.Constructor", "constructor", "1", "{ if (true) throw new IllegalStateException(\"boom\"); }");
        component("bad.Static", "static", "1", "static { if (true) throw new IllegalStateException(\"boom\"); }");
        component("bad.Fini", "fini", "1", "public void fini() { throw new Error(\"boom\"); }");
        component("twin.C", "plain", "2", "");
        jars.source("absent.Absent", "public class Absent {}");
        jars.source("greet.Greeter", "public interface Greeter {}");
        jars.source("hello.C", """
                import org.jmca.component.*;
                import greet.Greeter;
                public class C implements Component<Greeter>, Greeter {
                    public Framework<Greeter> framework() {
                        return new Framework<>("greet", Greeter.class, Framework.Choice.ONE, false);
                    }
                    public String name() { return "hello"; }
                    public int defaultPriority() { return 1; }
                    public Greeter init(InitContext<Greeter> context) { return this; }
                    public String toString() { return "a greeter"; }
                }
                """);
        for (String version : List.of("1", "2", "3")) {
            jars.source("lib.Lib", "public class Lib { public static int version() { return " + version + "; } }");
            jars.compile();
            jars.jar("lib.Lib").write(folder.resolve("lib-" + version + ".jar"));
        }
    }

    private void packGood() throws IOException {
        jars.jar("plain.C")
                .listing("\uFEFF# ours\r\nplain.C \r\n")
                .needingSpi("1.0")
                .write(plugins.resolve("1 native.jar"));
        jars.jar("modular.C")
                .withText("modular/r.txt", "")
                .asModule("modular", "modular.C")
                .write(plugins.resolve("modular.jar"));
        jars.jar("Unpackaged").listing("Unpackaged").write(plugins.resolve("unpackaged.jar"));
        jars.jar("older.C").listing("older.C").write(plugins.resolve("older/older.jar"));
        Files.copy(folder.resolve("lib-1.jar"), plugins.resolve("older/lib-1.jar"));
        jars.jar("newer.C").asModule("newer", "newer.C", "lib").write(plugins.resolve("newer/newer.jar"));
        Files.copy(folder.resolve("lib-2.jar"), plugins.resolve("newer/lib-2.jar"));
        jars.jar("hello.C", "greet.Greeter").asModule("hello", "hello.C").write(plugins.resolve("hello.jar"));
        jars.jar("copies.C").asModule("copies", "copies.C").write(plugins.resolve("copies/copies.jar"));
        Files.copy(Jars.locationOf(Config.class), plugins.resolve("copies/config.jar"));
        withCore(jars.jar()).write(plugins.resolve("copies/mca-core.jar"));
        Files.writeString(plugins.resolve("README.txt"), "not a plugin");
        Files.createDirectory(plugins.resolve("empty"));
    }

    private void packBad() throws IOException {
        byte[] whole = Files.readAllBytes(plugins.resolve("modular.jar"));
        Files.write(plugins.resolve("truncated.jar"), Arrays.copyOf(whole, whole.length / 2));
        Files.createSymbolicLink(plugins.resolve("dangling.jar"), folder.resolve("nothing"));
        byte[] future = jars.bytes("bad.Plain");
        future[7] = 120; // The major version of the class file.
        jars.jar().withClass("bad.Plain", future).listing("bad.Plain").write(plugins.resolve("future.jar"));
        jars.jar().withClass("module-info", future).write(plugins.resolve("future-module.jar"));
        jars.jar("bad.Needy").listing("bad.Needy").write(plugins.resolve("needy.jar"));
        for (String version : List.of("2.0", "1.99", "0.0", "one")) {
            jars.jar("bad.Plain")
                    .listing("bad.Plain")
                    .needingSpi(version)
                    .write(plugins.resolve("spi" + version + ".jar"));
        }
        withCore(jars.jar("bad.Plain")).listing("bad.Plain").write(plugins.resolve("fat.jar"));
        for (String name : List.of("Constructor", "Static", "Fini")) {
            jars.jar("bad." + name).listing("bad." + name).write(plugins.resolve(name + ".jar"));
        }
        jars.jar().listing("bad.Nowhere").write(plugins.resolve("nowhere.jar"));
        jars.jar("lib.Lib").listing("lib.Lib").write(plugins.resolve("stranger.jar"));
        jars.jar("lib.Lib").write(plugins.resolve("library.jar"));
        jars.jar("twin.C").listing("twin.C").write(plugins.resolve("twin.jar"));
        jars.jar("unmet.C").asModule("unmet", "unmet.C", "absent").write(plugins.resolve("unmet.jar"));
    }

    private static Jars.Jar withCore(Jars.Jar jar) throws IOException {
        Path file = Jars.locationOf(Component.class).resolve("org/jmca/component/Component.class");
        return jar.withClass(Component.class.getName(), Files.readAllBytes(file));
    }

    private void probe(String mode, String... options) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "--illegal-native-access=deny"));
        command.addAll(List.of(options));
        command.addAll(List.of(Probe.class.getName(), plugins.toString()));
        Path log = folder.resolve(mode);
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(60, TimeUnit.SECONDS)).isTrue();
        } finally {
            process.destroyForcibly();
        }
        assertThat(process.exitValue()).as(Files.readString(log)).isZero();
        output.put(mode, Files.readAllLines(log));
    }

    @DataProvider
    public Object[] modes() {
        return new Object[] {"class path", "module path"};
    }

    @Test(dataProvider = "modes")
    public void plainAndModularJarsLoadWithNativeAccess(String mode) {
        String module = mode.equals("module path") ? "modular" : "null";
        assertThat(output.get(mode))
                .contains("plain = set8", "modular = " + module + "8true", "unpackaged = 1")
                .noneMatch(line -> line.startsWith("problem") || line.contains("\tat "));
    }

    @Test(dataProvider = "modes")
    public void eachPluginHasItsOwnVersionOfALibraryThatTheApplicationHasToo(String mode) {
        assertThat(output.get(mode)).contains("older = 1", "newer = 2");
    }

    @Test(dataProvider = "modes")
    public void coreConfigAndAFrameworksTypeComeFromTheApplication(String mode) {
        assertThat(output.get(mode)).contains("copies = true", "hello = a greeter");
    }

    @Test(dataProvider = "modes")
    public void eachBadPluginGetsOneWarningWithJarAndCause(String mode) {
        Map<String, String> causes = Map.ofEntries(
                Map.entry("truncated.jar", "is truncated"),
                Map.entry("dangling.jar", "is not a file"),
                Map.entry("future.jar", "needs a newer Java"),
                Map.entry("future-module.jar", "needs a newer Java"),
                Map.entry("needy.jar", "needs the class absent.Absent"),
                Map.entry("unmet.jar", "absent"),
                Map.entry("spi2.0.jar", "needs SPI version 2.0, and this JMCA has 1.1"),
                Map.entry("spi1.99.jar", "needs SPI version 1.99"),
                Map.entry("spi0.0.jar", "needs SPI version 0.0"),
                Map.entry("spione.jar", "must be like 1.1"),
                Map.entry("fat.jar", "bundles a copy of mca-core"),
                Map.entry("copies/mca-core.jar", "is a copy of mca-core"),
                Map.entry("Constructor.jar", "boom"),
                Map.entry("Static.jar", "boom"),
                Map.entry("Fini.jar", "failed in fini: java.lang.Error: boom"),
                Map.entry("nowhere.jar", "bad.Nowhere"),
                Map.entry("stranger.jar", "lib.Lib"),
                Map.entry("library.jar", "lists no component"),
                Map.entry("twin.jar", "1 native.jar was found first"));
        List<String> warnings = output.get(mode).stream()
                .filter(line -> line.startsWith("warning"))
                .toList();
        causes.forEach((jar, cause) -> {
            String path = plugins.resolve(jar).toString();
            assertThat(warnings)
                    .filteredOn(line -> line.contains(path))
                    .singleElement()
                    .asString()
                    .contains(cause);
            assertThat(output.get(mode)).anyMatch(line -> line.matches("[A-Z]+ .*") && line.endsWith(path));
        });
        assertThat(warnings).hasSameSizeAs(causes.keySet());
    }

    private static Selector create(Map<String, String> environment, Map<String, String> properties) {
        return Selector.create(environment, properties, null, List.of(), List.of());
    }

    private static List<String> modules(Selector selector) {
        Framework<String> demo = new Framework<>("demo", String.class, Framework.Choice.SEVERAL, true);
        selector.open(demo, Map.of());
        return selector.init(demo, Map.of()).stream()
                .map(selected -> selected.module())
                .toList();
    }

    @Test
    public void theFlagComesBeforeTheParameterAndThatBeforeTheDistribution() throws IOException {
        Path home = folder.resolve("home");
        jars.jar("twin.C").listing("twin.C").write(home.resolve("plugins/twin.jar"));
        Map<String, String> environment = Map.of("MCA_component_path", "~/plugins/1 native.jar", "HOME", folder + "");
        assertThat(modules(create(Map.of(), Map.of("jmca.home", home + "")))).containsExactly("2");
        assertThat(modules(create(environment, Map.of("jmca.home", home + "")))).containsExactly("unset8");
        Selector selector = create(environment, Map.of("jmca.home", home + "", "jmca.plugins", home + "/plugins"));
        assertThat(modules(selector)).containsExactly("2");
        List<String> warnings = new ArrayList<>();
        selector.onWarning(warnings::add);
        assertThat(warnings).singleElement().asString().contains("ignoring demo/plain", "1 native.jar");
    }

    @Test
    public void aMissingDirectoryIsAnErrorOnlyOnTheCommandLine() {
        String none = folder + "/none";
        assertThat(create(Map.of(), Map.of("jmca.plugins", none)).problems())
                .containsExactly("the plugin directory " + none + " (from --plugins) does not exist");
        Selector selector = create(Map.of("MCA_component_path", none), Map.of("jmca.home", none));
        List<String> warnings = new ArrayList<>();
        selector.onWarning(warnings::add);
        assertThat(selector.problems()).isEmpty();
        assertThat(warnings).singleElement().asString().contains(none, "does not exist");
    }

    @Test
    public void tooManyPluginsAreRefusedUnread() throws IOException {
        Path crowd = Files.createDirectories(folder.resolve("outer/crowd"));
        for (int i = 0; i < 257; i++) {
            Files.createFile(crowd.resolve(i + ".jar"));
        }
        List<String> warnings = new ArrayList<>();
        Selector selector = create(Map.of(), Map.of("jmca.plugins", crowd + ":" + crowd.getParent()));
        selector.onWarning(warnings::add);
        assertThat(selector.problems()).singleElement().asString().contains("limit of 256");
        assertThat(warnings).singleElement().asString().contains("more jars than the limit of 256");
    }
}
