package org.jmca.component.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.component.select.Bench.MANY;
import static org.jmca.component.select.Bench.ONE;

import java.util.List;
import java.util.Map;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.SetupException;
import org.jmca.component.select.ComponentReport.Status;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class SelectorTest {
    private Bench bench;

    @BeforeMethod
    public void reset() {
        bench = new Bench();
    }

    private void addThree(Framework<String> framework) {
        bench.add(framework, "c", 10);
        bench.add(framework, "b", 20);
        bench.add(framework, "a", 10);
    }

    @Test
    public void ranksByPriorityThenName() {
        addThree(MANY);
        assertThat(bench.select(MANY)).containsExactly("b", "a", "c");
        assertThat(bench.set("many_c_priority", "30").select(MANY)).containsExactly("c", "b", "a");
    }

    @Test
    public void picksOneAndSaysWhyTheOthersLost() {
        addThree(ONE);
        assertThat(bench.select(ONE)).containsExactly("b");
        assertThat(bench.calls).doesNotContain("init a", "init c");
        assertThat(bench.component("a").status()).isEqualTo(Status.LOST);
        assertThat(bench.component("a").reason()).isEqualTo("b ranks higher, at priority 20");
    }

    @DataProvider
    public Object[][] selections() {
        return new Object[][] {
            {"", "bac"},
            {"c,b", "bc"},
            {" A , c,", "ac"},
            {"^b", "ac"},
            {"^a,b", "c"},
            {"^a,^b", "c"},
            {"self,a", "a"},
            {"self", ""},
            {"^self", "bac"}
        };
    }

    @Test(dataProvider = "selections")
    public void selectsByName(String selection, String expected) {
        addThree(MANY);
        assertThat(String.join("", bench.set("many", selection).select(MANY))).isEqualTo(expected);
        assertThat(bench.selector.problems()).isEmpty();
    }

    @Test
    public void anExcludedComponentIsRegisteredAndNoMore() {
        addThree(MANY);
        bench.set("many", "^a").set("many_a_priority", "1").select(MANY);
        bench.selector.close();
        assertThat(bench.calls).filteredOn(call -> call.endsWith(" a")).containsExactly("register a");
        assertThat(bench.selector.problems()).isEmpty();
        assertThat(bench.component("a").reason()).isEqualTo("by many=^a (from the command line)");
    }

    @Test
    public void aBadSelectionIsAProblemAndSelectsAll() {
        addThree(MANY);
        assertThat(bench.set("many", "a,^b").select(MANY)).hasSize(3);
        assertThat(bench.selector.problems()).singleElement().asString().contains("mixes include and exclude");
        for (String unknown : List.of("a,x", "^x")) {
            assertThat(bench.set("many", unknown).create().problems())
                    .singleElement()
                    .asString()
                    .contains("no many component \"x\"; the valid ones are a, b, c, self");
        }
    }

    @Test
    public void aSharedSettingMayExcludeWhatIsNotInstalled() {
        addThree(MANY);
        bench.environment.put("MCA_many", "^x,a");
        assertThat(bench.select(MANY)).containsExactly("b", "c");
        assertThat(bench.selector.problems()).isEmpty();
        assertThat(bench.warnings).singleElement().asString().contains("MCA_many", "\"x\"");
    }

    @DataProvider
    public Object[][] phases() {
        return new Object[][] {
            {"register", List.of("register a")},
            {"open", List.of("register a", "open a", "close a")},
            {"init", List.of("register a", "open a", "init a", "close a")}
        };
    }

    @Test(dataProvider = "phases")
    public void decliningIsQuiet(String phase, List<String> calls) {
        bench.add(ONE, "a", 2).throwing(phase, new Declined("no device"));
        bench.add(ONE, "b", 1);
        assertThat(bench.select(ONE)).containsExactly("b");
        bench.selector.close();
        assertThat(bench.calls).filteredOn(call -> call.endsWith(" a")).isEqualTo(calls);
        assertThat(bench.component("a").reason()).isEqualTo("no device");
        assertThat(bench.warnings).isEmpty();
        assertThat(bench.selector.problems()).isEmpty();
    }

    @Test(dataProvider = "phases")
    public void throwingTakesOnlyThatComponentOut(String phase, List<String> calls) {
        bench.add(ONE, "a", 2).throwing(phase, new UnsatisfiedLinkError("libx.so"));
        bench.add(ONE, "b", 1);
        assertThat(bench.select(ONE)).containsExactly("b");
        bench.selector.close();
        assertThat(bench.calls).filteredOn(call -> call.endsWith(" a")).isEqualTo(calls);
        assertThat(bench.warnings).singleElement().asString().contains("one/a", "test-classes", phase, "libx.so");
    }

    @Test
    public void aComponentThatWasAskedForMayNotDecline() {
        for (String phase : List.of("register", "open", "init")) {
            reset();
            bench.add(MANY, "a", 2).throwing(phase, new Declined("no device"));
            bench.add(MANY, "b", 1);
            String text = "many=a,b (from the command line) asks for many/a, which declined: no device";
            assertThatThrownBy(() -> bench.set("many", "a,b").select(MANY))
                    .isInstanceOf(SetupException.class)
                    .hasMessage(text);
            assertThat(bench.selector.problems()).isEqualTo(phase.equals("init") ? List.of() : List.of(text));
        }
    }

    @Test
    public void aSetupExceptionStopsStartUpInItsOwnWords() {
        bench.add(MANY, "a", 2).throwing("open", new SetupException("raise the limit"));
        bench.set("many", "a").create().open(MANY, Map.of());
        assertThat(bench.selector.problems()).containsExactly("raise the limit");
    }

    @Test
    public void anEmptyFrameworkIsExplained() {
        assertThatThrownBy(() -> bench.select(ONE)).hasMessageContainingAll("no one component", "docs/embedding.md");
        bench.add(ONE, "a", 2).throwing("open", new Declined("no device"));
        bench.add(ONE, "b", 1);
        assertThatThrownBy(() -> bench.set("one", "^b").select(ONE))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("one/a declined: no device", "one/b excluded: by one=^b");
    }

    @Test
    public void endsInReverseOnceAlsoAfterAFailureHalfway() {
        bench.add(ONE, "first", 1);
        bench.add(MANY, "a", 3).throwing("fini", new IllegalStateException("stuck"));
        bench.add(MANY, "b", 2).throwing("init", new SetupException("wrong"));
        bench.add(MANY, "c", 1).throwing("close", new AssertionError("odd"));
        bench.select(ONE);
        bench.selector.open(MANY, Map.of());
        assertThatThrownBy(() -> bench.selector.init(MANY, Map.of())).hasMessage("wrong");
        bench.calls.clear();
        bench.selector.close();
        bench.selector.close();
        assertThat(bench.calls).containsExactly("fini a", "fini first", "close c", "close b", "close a", "close first");
        assertThat(bench.warnings).hasSize(2);
    }

    @Test
    public void aWrapperTakesTheModuleAndEndsFirst() {
        addThree(MANY);
        bench.add(MANY, "w", 15).making(context -> "w(" + context.wrap("c") + ")");
        assertThat(bench.select(MANY)).containsExactly("b", "w(c)", "a");
        assertThat(bench.component("c").status()).isEqualTo(Status.WRAPPED);
        bench.selector.close();
        assertThat(bench.calls).containsSubsequence("fini w", "fini c").containsOnlyOnce("init c");
    }

    @Test
    public void wrappersNest() {
        for (Framework<String> framework : List.of(ONE, MANY)) {
            reset();
            addThree(framework);
            bench.add(framework, "v", 40).making(context -> "v" + context.wrapLower());
            bench.add(framework, "w", 30).making(context -> "w" + context.wrapLower());
            assertThat(bench.select(framework)).containsExactly(framework.equals(ONE) ? "v[w[b]]" : "v[w[b, a, c]]");
        }
    }

    @Test
    public void whatAFailedWrapperTookStillServes() {
        addThree(MANY);
        bench.add(MANY, "w", 30).making(context -> {
            throw new IllegalStateException("after " + context.wrapLower());
        });
        assertThat(bench.select(MANY)).containsExactly("b", "a", "c");
        assertThat(bench.calls).containsOnlyOnce("init a");
    }

    @Test
    public void aWrapperDeclinesWithoutItsComponent() {
        Map.of("b", "does not rank lower", "w", "does not rank lower", "x", "is not installed", "c", "excluded")
                .forEach((name, reason) -> {
                    reset();
                    addThree(MANY);
                    bench.add(MANY, "w", 15).making(context -> context.wrap(name));
                    assertThat(bench.set("many", "^c").select(MANY)).containsExactly("b", "a");
                    assertThat(bench.component("w").reason()).contains(reason);
                });
    }

    @Test
    public void aComponentGetsServicesEnvironmentAndLog() {
        bench.environment.put("WHO", "me");
        bench.add(ONE, "a", 1).making(context -> {
            context.log().warn("careful");
            return context.get(Integer.class) + context.environment().get("WHO");
        });
        bench.create().open(ONE, Map.of());
        assertThat(bench.selector.init(ONE, Map.of(Integer.class, 7))).containsExactly(new Selected<>("a", "7me"));
        assertThat(bench.warnings).containsExactly("one/a: careful");
    }

    @Test
    public void aComponentCanAddAFrameworkThatMayStayEmpty() {
        Framework<String> added = new Framework<>("added", String.class, Framework.Choice.ONE, false);
        bench.add(added, "a", 1);
        assertThat(bench.select(added)).containsExactly("a");
        assertThat(bench.selector.frameworks()).startsWith(ONE, MANY, added);
        assertThat(bench.set("added", "^a").select(added)).isEmpty();
    }

    @Test
    public void refusesBadNamesAndAFrameworkThatDiffers() {
        bench.add(MANY, "a", 1);
        bench.add(MANY, "Not_ok", 1);
        bench.add(MANY, "self", 1);
        bench.add(MANY, null, 1);
        bench.add(new Framework<>("many", String.class, Framework.Choice.ONE, false), "b", 1);
        assertThat(bench.select(MANY)).containsExactly("a");
        assertThat(bench.warnings).hasSize(4);
    }

    @Test
    public void theFirstOfTwoWithOneNameStays() {
        bench.add(MANY, "a", 1).making(context -> "first");
        bench.add(MANY, "a", 9).making(context -> "second");
        assertThat(bench.select(MANY)).containsExactly("first");
        assertThat(bench.warnings).singleElement().asString().contains("ignoring many/a", "found first");
    }

    @Test
    public void agreementHasOnlyWhatIsOpenAndJobWide() {
        bench.add(ONE, "a", 1).registering(registrar -> {
            registrar.size("chunk", 1, 1, 1 << 20).jobWide().declare("");
            registrar.flag("local", true).declare("");
        });
        bench.add(ONE, "b", 2);
        bench.add(ONE, "gone", 3)
                .registering(registrar -> registrar.flag("x", true).jobWide().declare(""))
                .throwing("open", new Declined("no"));
        bench.add(MANY, "m", 4);
        bench.set("one_a_chunk", "0x10000").select(ONE);
        bench.selector.open(MANY, Map.of());
        bench.selector.registrar("heap").integer("pages", 5, 1, 9).jobWide().declare("");
        assertThat(bench.selector.agreement())
                .containsAllEntriesOf(Map.of(
                        "one", "b,a",
                        "one_a_chunk", "64KiB",
                        "one_a_priority", "1",
                        "many_m_priority", "4",
                        "heap_pages", "5"))
                .doesNotContainKeys("many", "one_a_local", "one_gone_x", "one_gone_priority");
    }
}
