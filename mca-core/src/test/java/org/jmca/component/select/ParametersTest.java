package org.jmca.component.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jmca.component.select.Bench.MANY;

import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jmca.component.Declined;
import org.jmca.component.Folders;
import org.jmca.component.Registrar;
import org.jmca.component.SetupException;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class ParametersTest {
    private Bench bench;
    private Path folder;
    private int even;

    @BeforeMethod
    public void reset() throws IOException {
        folder = Files.createTempDirectory("parameters");
        bench = new Bench();
        bench.add(MANY, "a", 2).registering(this::declare);
        bench.add(MANY, "b", 1);
    }

    @AfterMethod
    public void clean() throws IOException {
        Folders.delete(folder);
    }

    private void declare(Registrar registrar) {
        registrar.integer("count", 8, -5, 100_000).declare("A count.");
        registrar.size("max_size", 4096, 0, 1L << 40).level(5).declare("A size.");
        registrar
                .duration("wait", Duration.ofSeconds(1), Duration.ZERO, Duration.ofHours(1))
                .declare("A time.");
        registrar.flag("fast", false).declare("A flag.");
        registrar.text("note", "").declare("A text.");
        registrar.list("nets").declare("A list.");
        registrar.choice("unit", TimeUnit.DAYS).declare("A choice.");
        even = registrar.integer("even", 2, 0, 99).map(ParametersTest::half).declare("Converted.");
    }

    private static int half(int value) {
        if (value % 2 != 0) {
            throw new IllegalArgumentException("it must be even");
        }
        return value / 2;
    }

    private Path write(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    private void useFile(String text) throws IOException {
        bench.environment.put("MCA_CONFIG", write("job.conf", text).toString());
    }

    private String value(String name) {
        assertThat(bench.create().problems()).isEmpty();
        return bench.parameter("a", name).value();
    }

    private String problem() {
        List<String> problems = bench.create().problems();
        assertThat(problems).hasSize(1);
        return problems.getFirst();
    }

    private void addAlternatives() {
        bench.add(MANY, "c", 3).registering(registrar -> {
            var only = registrar.list("only");
            var index = registrar.integer("index", -1, -1, 9);
            registrar.exclusive(only, index);
            only.declare("One way to choose.");
            index.declare("Another.");
        });
    }

    @Test
    public void ofAlternativesTheHigherSourceWinsEvenAmongFiles() throws IOException {
        addAlternatives();
        write("etc/mca.conf", "many_c_index = 3");
        bench.properties.put("jmca.home", folder.toString());
        useFile("many_c_only = lo");
        assertThat(bench.create().problems()).isEmpty();
        assertThat(bench.parameter("c", "only").value()).isEqualTo("lo");
        assertThat(bench.parameter("c", "index").value()).isEqualTo("-1");
        assertThat(bench.parameter("c", "index").origin()).contains("overruled by many_c_only", "job.conf");

        assertThat(bench.set("many_c_index", "4").create().problems()).isEmpty();
        assertThat(bench.parameter("c", "only").value()).isEmpty();
        assertThat(bench.parameter("c", "index").value()).isEqualTo("4");

        assertThat(bench.set("many_c_index", "-1").create().problems()).isEmpty();
        assertThat(bench.parameter("c", "only").value())
                .as("a default overrules nothing")
                .isEqualTo("lo");
    }

    @Test
    public void alternativesFromOneSourceAreAnErrorThatNamesBothPlaces() throws IOException {
        addAlternatives();
        useFile("many_c_only = lo\nmany_c_index = 3");
        assertThat(problem())
                .matches("many_c_only .*job.conf.*1.* and many_c_index .*job.conf.*2.* exclude each other.*");
        assertThat(bench.set("many_c_index", "4").create().problems()).isEmpty();
    }

    @Test
    public void aRefusalThatNamesASettingSaysWhereItWasSet() {
        bench.add(MANY, "c", 3).registering(this::declare).throwing("open", new Declined("many_c_nets leaves none"));
        bench.set("many_c_nets", "lo")
                .set("many_c_count", "3")
                .set("many", "^b")
                .select(MANY);
        assertThat(bench.selector.whyUnused(MANY).lines())
                .containsExactly(
                        "",
                        "  many/c declined: many_c_nets leaves none (many_c_nets=lo is from the command line)",
                        "  many/b excluded: by many=^b (from the command line); to try it, remove b");
    }

    @DataProvider
    public Object[][] goodValues() {
        return new Object[][] {
            {"count", "0x1F", "31"},
            {"count", "010", "10"},
            {"count", "-5", "-5"},
            {"count", "64k", "65536"},
            {"max_size", "64k", "64KiB"},
            {"max_size", "64KiB", "64KiB"},
            {"max_size", "65536", "64KiB"},
            {"max_size", "1.5 G", "1536MiB"},
            {"max_size", "1kB", "1000"},
            {"max_size", "0", "0"},
            {"wait", "500ms", "500ms"},
            {"wait", "120 seconds", "2m"},
            {"wait", "0", "0"},
            {"wait", "0.5s", "500ms"},
            {"fast", "yes", "true"},
            {"fast", "ON", "true"},
            {"fast", "1", "true"},
            {"fast", "off", "false"},
            {"unit", "Hours", "hours"}
        };
    }

    @Test(dataProvider = "goodValues")
    public void aValueReadsAlikeFromFlagAndFile(String name, String text, String expected) throws IOException {
        useFile("\uFEFFmany.a." + name + " = " + text + "\r\n# the end\r\n");
        assertThat(value(name)).isEqualTo(expected);
        bench.environment.clear();
        bench.set("many_a_" + name, text);
        assertThat(value(name)).isEqualTo(expected);
    }

    @DataProvider
    public Object[][] badValues() {
        return new Object[][] {
            {"count", "1.0", "a whole number from -5 to 100000"}, {"count", "1e3", "whole"}, {"count", "", "whole"},
            {"count", "100001", "whole"}, {"count", "4294967297", "whole"}, {"count", "12abc", "whole"},
            {"count", "0x", "whole"}, {"max_size", "1.5", "0 to 1TiB"}, {"max_size", "-1", "size"},
            {"max_size", "99999999999E", "size"}, {"max_size", "1e999999999k", "size"}, {"max_size", "1..k", "size"},
            {"wait", "30", "with its unit"}, {"wait", "2h", "0 to 1h"}, {"wait", "99999999999999999999d", "time"},
            {"fast", "2", "yes"}, {"unit", "weeks", "hours, days"}, {"even", "3", "it must be even"}
        };
    }

    @Test(dataProvider = "badValues", timeOut = 10_000)
    public void aBadValueNamesParameterValueOriginAndWhatIsAllowed(String name, String text, String allowed) {
        bench.environment.put("MCA_many_a_" + name, text);
        assertThat(problem()).contains('"' + text + "\" for many_a_" + name, "variable MCA_many_a_" + name, allowed);
        assertThat(bench.parameter("a", name).origin()).isEqualTo("default");
        assertThat(even).isEqualTo(1);
    }

    @Test
    public void eachSourceBeatsThoseBelowIt() throws IOException {
        bench.properties.put("jmca.home", folder.toString());
        bench.environment.put("HOME", folder.toString());
        assertThat(value("count")).isEqualTo("8");
        Path site = write("etc/mca.conf", "\nmany.a.count = 1\nmany.a.note = site");
        assertThat(value("count")).isEqualTo("1");
        assertThat(bench.parameter("a", "count").origin()).isEqualTo(site + ":2");
        write(".config/mca/mca.conf", "many_a_count = 2");
        assertThat(value("count")).isEqualTo("2");
        bench.config = ConfigFactory.parseString("mca.many.a.count = 3, many.a.fast = on, other = ${unset}");
        assertThat(value("count")).isEqualTo("3");
        useFile("mca { many { a_count = 4 } }");
        assertThat(value("count")).isEqualTo("4");
        bench.environment.put("MCA_MANY_A_COUNT", "5");
        assertThat(value("count")).isEqualTo("5");
        bench.set("many.a.count", "6");
        assertThat(value("count")).isEqualTo("6");
        assertThat(value("note")).isEqualTo("site");
        assertThat(value("fast")).isEqualTo("false");
        assertThat(bench.warnings).isEmpty();
    }

    @Test
    public void applicationConfIsReadUnlessAConfigIsGiven() throws IOException {
        write("application.conf", "mca.many.a.count = 3");
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()}, before)) {
            thread.setContextClassLoader(loader);
            assertThat(value("count")).isEqualTo("3");
            assertThat(bench.parameter("a", "count").origin()).isEqualTo("application.conf:1");
            bench.config = ConfigFactory.empty();
            assertThat(value("count")).isEqualTo("8");
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    @Test
    public void flagsAreNeverHocon() {
        bench.set("many_a_note", "${x} \"a\" // #");
        assertThat(value("note")).isEqualTo("${x} \"a\" // #");
    }

    @Test
    public void filesHaveListsIncludesAndSubstitutions() throws IOException {
        write("more.conf", "many.a.count = 9");
        useFile("include \"more.conf\"\nmany.a { nets = [eth0, \"10.0.0.0/8\", 07], note = ${WHO}, max.size = 1k }");
        bench.environment.put("WHO", "me");
        assertThat(List.of(value("nets"), value("note"), value("count"), value("max_size")))
                .containsExactly("eth0,10.0.0.0/8,07", "me", "9", "1KiB");
    }

    @Test
    public void theLaterSpellingWins() throws IOException {
        useFile("many_a_count = 1\nmany.a.count = 2\nmany.a.note = x\nmany_a_note = y");
        assertThat(value("count") + value("note")).isEqualTo("2y");
    }

    @Test
    public void aSelectionAndTheSettingsUnderItBothHold() throws IOException {
        useFile("many.select = [a]\nmany.a.count = 3");
        assertThat(bench.select(MANY)).containsExactly("a");
        assertThat(bench.set("many", "b").select(MANY)).containsExactly("b");
        assertThat(value("count")).isEqualTo("3");
        assertThat(bench.warnings).isEmpty();
    }

    @DataProvider
    public Object[] bareSelections() {
        return new Object[] {
            "many = a\nmany_a_count = 3",
            "many = a\nmany.a.count = 3",
            "many.a.count = 3\r\nmca.many = a\r\n",
            "many.a.count = 3\nmany = [a]",
            "mca { many: a, many { a.count = 3 } }"
        };
    }

    @Test(dataProvider = "bareSelections")
    public void aBareSelectionWorksWithAWarning(String text) throws IOException {
        useFile(text);
        assertThat(bench.select(MANY)).containsExactly("a");
        assertThat(bench.parameter("a", "count").value()).isEqualTo("3");
        assertThat(bench.selector.problems()).isEmpty();
        assertThat(bench.warnings).singleElement().asString().contains("job.conf:", "write many.select");
    }

    @Test
    public void aSelectionThatTheApplicationsTreeHasLostIsReported() {
        bench.config = ConfigFactory.parseString("mca.many = a\nmca.many.a.count = 3");
        assertThat(value("count")).isEqualTo("3");
        assertThat(bench.warnings).singleElement().asString().contains("erased", "mca.many.select");
    }

    @Test
    public void aBadFileIsNamedWithItsLine() throws IOException {
        useFile("\nmany.select = ^a\n");
        assertThat(problem()).contains("job.conf: 2", "double quotes");
        useFile("\n\nmany.a.note = ${unset}");
        assertThat(problem()).contains("job.conf: 3", "unset");
        useFile("\nmany.a.nets = [{x = 1}]");
        assertThat(problem()).contains("job.conf: 2", "only words and numbers");
        useFile("\nmany.a.count = 2.0");
        assertThat(problem()).contains("job.conf:2", "\"2.0\"");
        useFile("include \"job.conf\"");
        assertThat(problem()).contains("job.conf");
        for (String firstLine : List.of("many.a.count = 2", "# a comment")) {
            useFile(firstLine + "\rmany.a.note = x\r");
            assertThat(problem()).contains("job.conf", "LF or CRLF").doesNotContain("double quotes");
        }
        useFile("a = " + "[".repeat(200_000));
        assertThat(problem()).contains("job.conf", "nested too deeply");
        useFile("#".repeat(2 << 20));
        assertThat(problem()).contains("job.conf", "larger than 1MiB");
        bench.environment.put("MCA_CONFIG", folder + "/none.conf");
        assertThat(problem()).endsWith("none.conf: it does not exist");
        bench.environment.put("MCA_CONFIG", folder.toString());
        assertThat(problem()).contains("not a readable, regular file");
    }

    @Test
    public void anUnknownNameIsAnErrorOnlyOnTheCommandLine() {
        bench.environment.put("MCA_many_a_fats", "1");
        bench.set("many_a_max_sise", "1");
        assertThat(problem()).contains("\"many_a_max_sise\"", "the nearest is many_a_max_size");
        assertThat(bench.selector.problems()).hasSize(1);
        assertThat(bench.warnings).singleElement().asString().contains("MCA_many_a_fats", "is many_a_fast");
    }

    @Test
    public void aTypoIsListedBeforeTheRefusalThatItMayHaveCaused() {
        bench.add(MANY, "c", 1).registering(_ -> {
            throw new SetupException("c needs a count");
        });
        bench.set("many_a_cuont", "1");
        assertThat(String.join("\n", bench.create().problems()))
                .startsWith("unknown parameter \"many_a_cuont\"")
                .endsWith("c needs a count");
    }

    @Test
    public void aRetiredParameterIsIgnoredWithAWarningFromAnySource() throws IOException {
        bench.add(MANY, "c", 1).registering(registrar -> {
            registrar.retired("depth", "queues now grow");
            registrar.retired("width", "there is one lane");
            registrar.retired("unset", "nobody asks");
        });
        useFile("mca.many.c.depth = 3");
        assertThat(bench.set("many_c_width", "wide").create().problems()).isEmpty();
        assertThat(bench.warnings).hasSize(2);
        assertThat(bench.warnings.getFirst()).contains("many_c_depth", "job.conf", "no effect: queues now grow");
        assertThat(bench.component("c").parameters()).noneMatch(p -> p.name().endsWith("depth"));
    }

    @Test
    public void namesOfTheHostAndOfAComponentThatDeclinedEarlyAreNotUnknown() {
        bench.add(MANY, "c", 1).throwing("register", new Declined("no"));
        Selector selector = bench.set("many_c_depth", "1").set("heap_max", "2k").create();
        assertThat(selector.registrar("heap").size("max", 0, 0, 4096).declare(""))
                .isEqualTo(2048);
        assertThat(selector.problems()).isEmpty();
    }

    @Test
    public void declaringANameTwiceIsTheComponentsFault() {
        bench.add(MANY, "c", 1)
                .registering(registrar -> registrar.flag("verbose", true).declare(""));
        assertThat(bench.select(MANY)).containsExactly("a", "b");
        assertThat(bench.warnings).singleElement().asString().contains("many_c_verbose is declared twice");
    }

    @Test
    public void theReportHasTheWholeDeclaration() {
        bench.set("many_a_max_size", "1m").set("many_a_even", "10").create();
        assertThat(even).isEqualTo(5);
        assertThat(bench.parameter("a", "max_size"))
                .isEqualTo(new ParameterReport(
                        "many_a_max_size",
                        "size",
                        "4KiB",
                        "0 to 1TiB",
                        5,
                        false,
                        "A size.",
                        "1MiB",
                        "the command line"));
    }
}
