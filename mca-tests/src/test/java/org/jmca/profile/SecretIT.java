package org.jmca.profile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jmca.cli.Jobs;
import org.jmca.fixtures.Ports;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Where a secret that is given inline ends up, while each JVM also makes a default recording of the user's. */
@Test(groups = "system", singleThreaded = true)
public class SecretIT {
    private static final String SECRET = "do-not=record-this";
    private static final String PROGRAM = Profiled.class.getName();

    private final List<Jobs.Running> pes = new ArrayList<>();
    private Path folder;
    private Path profile;
    private int port;

    @BeforeMethod(alwaysRun = true)
    public void makeFolder() throws IOException {
        folder = Files.createTempDirectory("jmca-secret");
        profile = folder.resolve("profile");
        port = Ports.reserve().getPort();
    }

    @AfterMethod(alwaysRun = true)
    public void cleanUp() throws IOException {
        pes.forEach(Jobs.Running::close);
        pes.clear();
        Profiles.delete(folder);
    }

    public void mcaKeepsItOutOfEveryRecordingAndAProfileNeverHasIt() throws IOException {
        String classes = Jobs.testClasses();
        String java = System.getProperty("java.home") + "/bin/java";
        String path = System.getProperty("java.class.path");
        String property = "-Dmca.pmi_tcp_secret=" + SECRET;
        Map<String, String> variable = Map.of("MCA_PMI_TCP_SECRET", SECRET);
        start(Jobs.mca("exec", "--mca", "pmi.tcp.secret", SECRET, "-cp", classes, PROGRAM, "slow")
                .environment(Map.of("MCA_pmi_tcp_secret", "outranked, but " + SECRET)));
        start(Jobs.mca("exec", "-J" + property, "-cp", classes, PROGRAM, "slow"));
        start(Jobs.mca("exec", "-cp", classes, PROGRAM, "slow").environment(variable));
        start(Jobs.mca("exec", "--mca", "pmi_tcp_secret", SECRET, "--", java, "-cp", path, PROGRAM, "slow"));
        start(Profiles.java(property, "slow").environment(variable));

        pes.forEach(pe -> pe.finish().expect(0));
        Jobs.mca("report", profile.toString()).run().expect(0);

        for (int pe = 0; pe < 4; pe++) {
            assertThat(List.of(holds(own(pe), "MCA_pmi_tcp_address"), holds(own(pe), SECRET)))
                    .as("whether PE %d's own recording has its environment, and the secret", pe)
                    .containsExactly(true, false);
        }
        assertThat(holds(own(4), SECRET)).as("a plain JVM's own recording").isTrue();
        try (Stream<Path> files = Files.list(profile)) {
            assertThat(files).hasSize(7).noneMatch(file -> holds(file, SECRET));
        }
    }

    /** Flight Recorder writes an unfiltered copy when a recording stops, which a kill keeps the PE from removing. */
    public void aKilledPeLeavesItNowhereInTheProfilesFolder() throws IOException {
        String options =
                "-Djava.io.tmpdir=" + folder + " -XX:StartFlightRecording:name=own -Dmca.profile_dir=" + profile;

        Profiles.java("-Dmca.pmi_tcp_secret=" + SECRET, "stop-and-halt")
                .environment(Map.of("JAVA_TOOL_OPTIONS", options))
                .run()
                .expect(9);

        try (Stream<Path> files = Files.list(profile)) {
            assertThat(files).noneMatch(file -> holds(file, SECRET));
        }
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files.filter(Files::isRegularFile)).anyMatch(file -> holds(file, SECRET));
        }
    }

    /** A default recording also lists the host's command lines, among which are this test's. */
    private void start(Jobs pe) {
        String recording = "-XX:StartFlightRecording:jdk.SystemProcess#enabled=false,filename=" + own(pes.size());
        pes.add(pe.environment(Map.of(
                        "JAVA_TOOL_OPTIONS",
                        recording,
                        "MCA_profile_dir",
                        profile.toString(),
                        "MCA_btl_tcp_if_include",
                        "lo",
                        "MCA_pmi_tcp_address",
                        "127.0.0.1:" + port,
                        "MCA_pmi_tcp_pe",
                        "" + pes.size(),
                        "MCA_pmi_tcp_size",
                        "5"))
                .start());
    }

    private Path own(int pe) {
        return folder.resolve("own-" + pe + ".jfr");
    }

    private static boolean holds(Path file, String text) {
        try {
            return Files.readString(file, ISO_8859_1).contains(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
