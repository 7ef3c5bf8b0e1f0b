package org.jmca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jmca.stack.Launch;
import org.testng.annotations.Test;

public class InfoTest {
    private record Result(int status, String out, String err) {
        Result expect(int expected) {
            assertThat(status).as("the status of %s", this).isEqualTo(expected);
            return this;
        }
    }

    private static Result info(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        AtomicInteger status = new AtomicInteger();
        String[] words = Stream.concat(Stream.of("info"), Stream.of(arguments)).toArray(String[]::new);
        new Launch(Map.of("MCA_btl_tcp_priority", "7"), Map.of(), List.of(), _ -> {})
                .run(() -> status.set(Main.commandLine()
                        .setOut(new PrintWriter(out))
                        .setErr(new PrintWriter(err))
                        .execute(words)));
        return new Result(status.get(), out.toString(), err.toString());
    }

    @Test
    public void listsComponentsAndWhatIsSet() {
        Result result = info("--mca", "btl", "^verbs").expect(0);
        assertThat(result.out())
                .containsPattern("btl/tcp +7 +usable +/.*mca-btl-tcp")
                .containsPattern("btl/verbs .* excluded .*\n +by btl=\\^verbs \\(from the command line\\)")
                .contains("btl_tcp_priority = 7  (from the environment variable MCA_btl_tcp_priority; default ")
                .doesNotContain("btl_sm_priority");
        assertThat(result.err()).isEmpty();
    }

    @Test
    public void narrowsByNameAndLevel() {
        assertThat(info("--all").out()).contains("btl_sm_verbose", "spml_ikrit_np", "memheap_max_size");
        assertThat(info("btl").out()).contains("btl = ", "btl_sm_verbose").doesNotContain("spml");
        assertThat(info("btl", "sm").out()).contains("btl_sm_verbose").doesNotContain("btl/tcp");
        assertThat(info("btl", "--level", "4").out())
                .contains("btl_sm_priority")
                .doesNotContain("btl_sm_verbose");
    }

    @Test
    public void jsonKeepsTextAsText() {
        String odd = "/no \"such\"\\ ${dir}\n\u0001";
        Result result =
                info("component", "--json", "--mca", "component_path", odd).expect(1);
        Config json = ConfigFactory.parseString(
                result.out(), ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON));
        Config parameter = json.getConfigList("frameworks")
                .getFirst()
                .getConfigList("parameters")
                .getFirst();
        assertThat(parameter.getString("value")).isEqualTo(odd);
        assertThat(parameter.getString("origin")).isEqualTo("the command line");
        assertThat(json.getStringList("problems")).singleElement().asString().contains(odd, "does not exist");
    }

    @Test
    public void mistakesGetOneLine() {
        assertThat(info("blt").expect(2).err())
                .contains("no framework \"blt\"", "btl")
                .hasLineCount(1);
        assertThat(info("btl", "udp").expect(2).err())
                .contains("sm, tcp, verbs")
                .hasLineCount(1);
        assertThat(info("--level", "10").expect(2).err()).contains("1 to 9").hasLineCount(1);
        assertThat(info("--mca", "spml_ikrit_pn", "1").expect(1).err())
                .contains("the nearest is spml_ikrit_np")
                .hasLineCount(1);
    }
}
