package org.jmca.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.testng.annotations.Test;
import picocli.CommandLine.ParseResult;

public class JobOptionsTest {
    @Test
    public void debugWithoutItsPeIsNamedAsTheMistake() {
        assertThatThrownBy(() -> parse("run -n 2 --debug App.java"))
                .hasMessageStartingWith("--debug needs PE or PE:PORT before the program")
                .hasMessageEndingWith("\"App.java\" follows it");
        assertThatThrownBy(() -> parse("run --debug -n 2 App.java")).hasMessageEndingWith("\"-n\" follows it");
        assertThatThrownBy(() -> parse("run -n 2 --debug")).hasMessageEndingWith("nothing follows it");
    }

    @Test
    public void debugTakesItsPeInEitherSpelling() {
        ParseResult run =
                parse("run -n 2 --debug 0 --debug=1:0 App.java --debug").subcommand();
        assertThat(run.matchedOptionValue("--debug", List.<String>of())).containsExactly("0", "1:0");
    }

    private static ParseResult parse(String words) {
        return Main.commandLine().parseArgs(words.split(" ", -1));
    }
}
