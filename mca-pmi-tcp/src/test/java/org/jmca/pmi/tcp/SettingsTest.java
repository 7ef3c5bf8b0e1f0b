package org.jmca.pmi.tcp;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.pmi.tcp.Pes.SECRET;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.component.Declined;
import org.jmca.component.SetupException;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;
import org.jmca.spi.pmi.JoinRequest;
import org.jmca.stack.Inspection;
import org.jmca.stack.Launch;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

@Test
public class SettingsTest {
    private static final Map<String, String> PLACE = Map.of("RANK", "1", "WORLD_SIZE", "4");

    private Path file;

    @BeforeClass
    void makeFile() throws IOException {
        file = Files.createTempFile("jmca-secret", "");
    }

    @AfterClass
    void deleteFile() throws IOException {
        Files.delete(file);
    }

    /** The settings are names and values in turn, over a valid address. */
    private static Settings settings(String... pairs) {
        try (FakeJob job = FakeJob.onOneHost(1)) {
            FakePe pe = job.pe(0).set("pmi_tcp_address", "alpha:7300");
            for (int i = 0; i < pairs.length; i += 2) {
                pe.set("pmi_tcp_" + pairs[i], pairs[i + 1]);
            }
            return pe.declare("pmi_tcp", Settings::declare);
        }
    }

    private JoinRequest withFile(byte[] content) throws Exception {
        return settings("secret_file", Files.write(file, content).toString()).request(PLACE);
    }

    public void numbersComeFromParametersThenKubernetesThenRank() throws Declined {
        var all = new HashMap<>(PLACE);
        assertThat(settings("secret", SECRET).request(all))
                .returns(1, JoinRequest::pe)
                .returns(4, JoinRequest::nPes);
        all.put("JOB_COMPLETION_INDEX", "2");
        assertThat(settings("secret", SECRET).request(all).pe()).isEqualTo(2);
        assertThat(settings("secret", SECRET, "pe", "0", "size", "3").request(all))
                .returns(0, JoinRequest::pe)
                .returns(3, JoinRequest::nPes);
    }

    public void addressesAndTheTimeoutAreRead() throws Declined {
        for (String address : List.of("sort-0.sort:7300", "10.1.0.5:1", "[fd00::5]:65535")) {
            assertThat(settings("secret", SECRET, "address", address)
                            .request(PLACE)
                            .way())
                    .hasToString(address);
        }
        for (String address : List.of("alpha", "alpha:0", "alpha:65536", ":7300", "fd00::5:7300", "tcp://alpha:7300")) {
            assertThatThrownBy(() -> settings("address", address)).hasMessageContaining("give a host and a port");
        }
        assertThat(settings().timeout()).isEqualTo(Duration.ofMinutes(5));
        assertThat(settings("timeout", "20s").timeout()).isEqualTo(Duration.ofSeconds(20));
    }

    public void whatIsMissingIsNamed() {
        Settings complete = settings("secret", SECRET);
        assertThatThrownBy(() -> settings("address", "").request(PLACE)).isInstanceOf(Declined.class);
        assertThatThrownBy(() -> settings("address", "", "size", "2").request(PLACE))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("set pmi_tcp_address");
        assertThatThrownBy(() -> settings().request(PLACE)).hasMessageContaining("needs a secret");
        assertThatThrownBy(() -> settings("secret", "fifteen letters").request(PLACE))
                .hasMessageContaining("at least 16")
                .hasMessageNotContaining("fifteen");
        assertThatThrownBy(() -> complete.request(Map.of("WORLD_SIZE", "2"))).hasMessageContaining("set pmi_tcp_pe");
        assertThatThrownBy(() -> complete.request(Map.of("RANK", "0"))).hasMessageContaining("set pmi_tcp_size");
        assertThatThrownBy(() -> complete.request(Map.of("RANK", "one"))).hasMessageContaining("RANK is \"one\"");
        assertThatThrownBy(() -> complete.request(Map.of("RANK", "2", "WORLD_SIZE", "2")))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("no PE 2 in a job of 2");
    }

    public void aSecretFileReadsAsEditorsSaveIt() throws Exception {
        JoinRequest inline = settings("secret", SECRET).request(PLACE);
        for (String text : List.of(SECRET, SECRET + "\n", "\uFEFF" + SECRET + "\r\n\r\n")) {
            assertThat(withFile(text.getBytes(UTF_8))).isEqualTo(inline);
        }
        assertThat(inline.toString()).doesNotContain(SECRET);
        assertThatThrownBy(() -> withFile(SECRET.getBytes(UTF_16))).hasMessageContaining("not UTF-8");
        assertThatThrownBy(() -> withFile(new byte[0])).hasMessageContaining("too short");
        assertThatThrownBy(() -> withFile(new byte[1 << 17])).hasMessageContaining("longer than 64 KiB");
        assertThatThrownBy(() -> settings("secret_file", file + ".none").request(PLACE))
                .hasMessageContainingAll("cannot read", file + ".none");
        assertThatThrownBy(() -> settings("secret_file", "absent.secret").request(PLACE))
                .hasMessageContainingAll("absent.secret", "working directory, " + System.getProperty("user.dir"));
        assertThatThrownBy(() -> settings("secret_file", SECRET).request(PLACE))
                .hasMessageContaining("set pmi_tcp_secret instead");
    }

    public void noReportShowsTheSecret() throws IOException {
        assertThat(inspect(Map.of("MCA_pmi_tcp_secret", "hunter2", "MCA_pmi_tcp_address", "alpha:7300")))
                .contains("pmi_tcp_secret=(hidden) is from the environment")
                .doesNotContain("hunter2");
        assertThat(inspect(Map.of("MCA_pmi_tcp_secrte", "hunter2")))
                .contains("secrte")
                .doesNotContain("hunter2");
        for (String line :
                List.of("pmi.tcp.secret hunter2\n", "pmi_tcp_secret = hunter2:x\n", "pmi_tcp_secret = ${hunter2}")) {
            assertThat(inspect(
                            Map.of("MCA_CONFIG", Files.writeString(file, line).toString())))
                    .contains("bad config file " + file)
                    .doesNotContain("hunter2");
        }
    }

    /** All that {@code mca info} has to show. */
    private static String inspect(Map<String, String> environment) {
        var all = new HashMap<>(PLACE);
        all.putAll(environment);
        return Inspection.report(new Launch(all, Map.of(), List.of(), _ -> {})).toString();
    }
}
