package org.jmca.profile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.profile.Profiled.ROUNDS;
import static org.jmca.profile.Profiled.SLOW_PE;
import static org.jmca.profile.Profiles.java;
import static org.jmca.profile.Profiles.line;
import static org.jmca.profile.Profiles.report;
import static org.jmca.profile.Profiles.run;
import static org.jmca.profile.Profiles.site;

import com.typesafe.config.Config;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.jmca.cli.Jobs;
import org.jmca.cli.report.ProfileReport;
import org.jmca.fixtures.Ports;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Profiles of real jobs. None runs in this JVM, where Flight Recorder's threads would stay. */
@Test(singleThreaded = true)
public class ProfileIT {
    private static final String SECRET = "do-not-record-this";

    private Path folder;
    private Path profile;

    @BeforeMethod(alwaysRun = true)
    public void makeFolder() throws IOException {
        folder = Files.createTempDirectory("jmca-profile");
        profile = folder.resolve("profile");
    }

    @AfterMethod(alwaysRun = true)
    public void deleteFolder() throws IOException {
        Profiles.delete(folder);
    }

    public void findsTheSlowPeOnOneHostAndSurvivesBadFiles() throws IOException {
        Files.createDirectories(profile);
        for (String name : List.of("pe-0.jfr", "pe-7.jfr", "report.html")) {
            Files.writeString(profile.resolve(name), "the user's " + name);
        }

        Jobs.Result result = run("-n 3 --profile " + profile, "slow").run().expect(0);

        assertThat(result.out()).isEmpty();
        assertThat(result.err())
                .containsPattern(line("barrier") + " +Shmem.barrier +18 .* PE 2 ")
                .contains("Single accesses to mapped memory are not counted", "report-2.html");
        assertFindsSlowPe(report(profile));
        assertThat(profile.resolve("report.html")).hasContent("the user's report.html");
        try (Stream<Path> files = Files.walk(profile)) {
            assertThat(files.filter(
                            file -> file.getParent().getFileName().toString().startsWith("before-")))
                    .hasSize(2)
                    .allSatisfy(file -> assertThat(file).hasContent("the user's " + file.getFileName()));
        }
        Config trace = Profiles.parse(Files.readString(profile.resolve("trace.json")));
        assertThat(trace.getConfigList("traceEvents"))
                .filteredOn(event -> event.getString("name").equals("Shmem.barrier"))
                .hasSize(3 * ROUNDS);
        assertSurvivesBadFiles();
    }

    @Test(groups = "system")
    public void findsTheSlowPeAcrossHosts() {
        run("-n 3 --fake-hosts 2 --profile " + profile, "slow").run().expect(0);

        assertFindsSlowPe(report(profile));
        assertThat(report(profile).getStringList("notes")).isEmpty();
    }

    public void refusesFoldersThatWillNotDo() throws IOException {
        assertThatThrownBy(() -> ProfileReport.read(profile)).hasMessageContaining("there is no such folder");
        assertThatThrownBy(() -> ProfileReport.read(folder)).hasMessageContaining("has no recordings");
        Files.writeString(folder.resolve("x.jfr"), "text");
        assertThatThrownBy(() -> ProfileReport.read(folder)).hasMessageContaining("x.jfr is left out");

        Jobs.Result result =
                run("-n 2 --profile " + folder.resolve("x.jfr"), "slow").run().expect(2);

        assertThat(result.err()).contains("x.jfr is not a folder");
        assertThat(folder.resolve("x.jfr")).hasContent("text");
    }

    @Test(groups = "system")
    public void countsEveryKindOfCallAlsoInTheUsersOwnRecordingAndKeepsItsSecretsOut() throws IOException {
        Path own = Files.createDirectory(folder.resolve("own"));
        String recording = " -J-XX:StartFlightRecording:filename=" + own + "/{pe}.jfr -J-Dtoken=" + SECRET;

        run("-n 2 --fake-hosts 2 --profile " + profile + recording, "kinds")
                .environment(Map.of("TOKEN", SECRET))
                .run()
                .expect(0);

        assertThat(own.resolve("0.jfr")).content(ISO_8859_1).contains(SECRET);
        assertThat(profile.resolve("pe-0.jfr")).content(ISO_8859_1).doesNotContain(SECRET);
        for (Config report : List.of(report(profile), report(own))) {
            assertSite(report, "single put", "transfer", 16);
            assertSite(report, "get", "transfer", 64);
            assertSite(report, "atomic", "transfer", 16);
            assertSite(report, "quiet", "quiet", 0);
            assertSite(report, "await", "await", 0);
            assertSite(report, "send", "message", 64);
            assertSite(report, "receive", "message", 64);
            assertSite(report, "uneven", "collective", 64);
            assertThat(site(report, "lock").getString("activity")).isEqualTo("lock");
            assertThat(site(report, "join").getInt("lastPe")).isEqualTo(1);
            assertSite(report, "global", "transfer", 48);
            assertSite(report, "accumulate", "transfer", 64);
            assertSite(report, "objects", "collective", 24);
            assertSite(report, "finish", "mailbox", 32); // Half of it is what each PE has sent to itself.
            // Its handler has kept PE 1 computing inside the call.
            assertThat(site(report, "finish").getInt("lastPe")).isEqualTo(1);
        }
        RecordedEvent receive = RecordingFile.readAllEvents(own.resolve("1.jfr")).stream()
                .filter(event -> event.getEventType().getName().equals("org.jmca.Message"))
                .filter(event -> event.getString("line").equals(line("receive")))
                .findFirst()
                .orElseThrow();
        assertThat(List.<Object>of(receive.getInt("pe"), receive.getInt("peer"), receive.getString("team")))
                .containsExactly(1, 0, "the world");
        assertThat(receive.getStackTrace().getFrames())
                .anyMatch(frame -> frame.getMethod().getName().equals("kinds"));
    }

    @Test(groups = "system")
    public void joinsARecordingThatStartsLater() throws IOException {
        Path stop = folder.resolve("stop");
        Files.createDirectories(profile);
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        try (Jobs.Running job = run("-n 2", "until", stop.toString()).start()) {
            String process = job.awaitOutput(out -> out.matches("(?s).*process 1 \\d+\n.*"))
                    .replaceFirst("(?s).*process 1 (\\d+).*", "$1");
            Jobs.command(jcmd, process, "JFR.start", "name=late").run().expect(0);
            String dump = "filename=" + profile.resolve("late.jfr");
            for (int attempt = 0; attempt < 30 && !hasCalls(profile.resolve("late.jfr")); attempt++) {
                Jobs.command(jcmd, process, "JFR.dump", "name=late", dump).run().expect(0);
            }
            Files.createFile(stop);
            job.finish().expect(0);
        }

        assertThat(site(report(profile), "until").getLong("calls")).isPositive();
    }

    @Test(groups = "system")
    public void theParameterGivesEachPeOfOneJvmItsRecording() throws IOException {
        java("-Xmx1g", "one-jvm", profile.toString()).run().expect(0);

        assertFindsSlowPe(report(profile));
        assertThat(profile.toFile().list()).containsExactlyInAnyOrder("pe-0.jfr", "pe-1.jfr", "pe-2.jfr");
        assertThat(RecordingFile.readAllEvents(profile.resolve("pe-1.jfr")))
                .filteredOn(event -> event.hasField("pe"))
                .isNotEmpty()
                .allMatch(event -> event.getInt("pe") == 1);
    }

    @Test(groups = "system")
    public void plainJvmsKeepTheProfilesOfTwoJobsThatTheyJoinInTurn() throws IOException {
        String port = "" + Ports.reserve().getPort();
        IntFunction<Jobs> pe = number -> java("-Dmca.profile_dir=" + profile, "twice", port, "" + number, SECRET)
                .environment(Map.of("MCA_btl_tcp_if_include", "lo"));
        try (Jobs.Running second = pe.apply(1).start();
                Jobs.Running third = pe.apply(2).start()) {
            assertThat(pe.apply(0).run().expect(0).err()).isEmpty();
            second.finish().expect(0);
            third.finish().expect(0);
        }

        assertFindsSlowPe(report(profile));
        assertThat(report(profile).toString()).doesNotContain(line("first job"));
        File[] before = profile.toFile().listFiles(File::isDirectory);
        assertThat(before).hasSize(1);
        Config first = report(before[0].toPath());
        assertThat(site(first, "first job").getLong("bytes")).isEqualTo(3 * Long.BYTES);
        assertThat(first.getStringList("notes")).isEmpty();
    }

    @Test(groups = "system")
    public void findsTheSlowPeUnderMpirun() {
        String job = "ip link set lo up && mpirun.openmpi --allow-run-as-root --oversubscribe -n 3 \"$@\"";
        List<String> words = new ArrayList<>(List.of("unshare", "--net", "sh", "-c", job, "sh", Jobs.script(), "exec"));
        words.addAll(List.of("--profile", "" + profile, "-cp", Jobs.testClasses(), Profiled.class.getName(), "slow"));

        Jobs.command(words.toArray(String[]::new)).run().expect(0);

        assertFindsSlowPe(report(profile));
    }

    @Test(groups = "system")
    public void manyShortCallsAreCountedExactlyInLittleSpaceAndAnOlderRunIsLeftOut() throws IOException {
        java("-Dmca.profile_dir=" + profile, "slow").run().expect(1);
        Files.move(profile.resolve("pe-0.jfr"), profile.resolve("old.jfr"));

        run("-n 2 --profile " + profile, "short").run().expect(0);

        Config report = Profiles.parse(
                Jobs.mca("report", "--json", profile.toString()).run().expect(0).out());
        assertThat(site(report, "short barrier").getLong("calls")).isEqualTo(2L * Profiled.SHORT_CALLS);
        assertThat(site(report, "short sum").getLong("bytes")).isEqualTo(16L * Profiled.SHORT_CALLS);
        assertThat(site(report, "short sum").getInt("lastPe")).isBetween(0, 1);
        assertThat(report.getStringList("notes")).containsExactly("Left out, as they are of an older run: old.jfr.");
        assertThat(Files.size(profile.resolve("pe-0.jfr"))).isLessThan(1 << 20);
    }

    @DataProvider
    public Object[][] endings() {
        return new Object[][] {
            {"throw", "60s", 1, line("never ends") + " +Shmem.barrier +2 .* PE 2 ", "IllegalStateException: planted"},
            {"throw-async", "60s", 1, line("own future") + " +Future.join .* PE 2 ", "IllegalStateException: planted"},
            {"exit", "60s", 5, line("never ends") + " +Shmem.barrier", "PE 2 ended the job with exit(5)"},
            {"halt", "60s", 9, "There is no recording of PE 2", "ended early"},
            {"halt-later", "60s", 9, "The recording of PE 2 stops early", "ended early"},
            {"interrupt", "60s", 1, line("before the end") + " +Shmem.barrier +3 ", "ended early: PE 2 failed"},
            {"hang", "12s", 124, line("never ends") + " +Shmem.barrier .*unfinished.* PE 2 ", "as by a timeout"},
        };
    }

    @Test(groups = "system", dataProvider = "endings")
    public void reportsOnAJobThatEndsBadly(String how, String timeout, int status, String pattern, String why)
            throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));

        Jobs.Result result = run("-n 3 --timeout " + timeout + " --profile " + profile, how)
                .environment(Map.of("TMPDIR", temporary.toString()))
                .run()
                .expect(status);

        assertThat(result.err()).contains(line("before the end")).containsPattern(pattern);
        assertThat(result.err().substring(result.err().indexOf("Profile of"))).contains(why);
        assertThat(report(profile).getStringList("notes")).anyMatch(note -> note.contains(why));
        assertThat(profile.resolve("report.html")).content().contains(why);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test(groups = "system")
    public void needsFlightRecorderOnlyForAProfile() {
        Jobs.Result plain = run("-n 2 -J-Xlog:class+load", "slow").run().expect(0);
        assertThat(plain.out()).contains("org.jmca.core.profile.Profiler").doesNotContainPattern("] jdk\\.jfr\\.");

        String limited = "--limit-modules=java.base,java.logging,jdk.net,jdk.unsupported";
        run("-n 2 -J" + limited, "slow").run().expect(0);
        Jobs.Result refused = java(limited, "slow")
                .environment(Map.of("MCA_profile_dir", profile.toString()))
                .run()
                .expect(1);
        assertThat(refused.err()).contains("profile_dir needs Flight Recorder", "jdk.jfr");
    }

    private void assertSurvivesBadFiles() throws IOException {
        byte[] whole = Files.readAllBytes(profile.resolve("pe-2.jfr"));
        Files.write(profile.resolve("pe-2.jfr"), Arrays.copyOf(whole, whole.length / 2));
        Files.write(profile.resolve("empty.jfr"), new byte[0]);
        try (RecordingFile events = new RecordingFile(profile.resolve("pe-1.jfr"))) {
            events.write(profile.resolve("foreign.jfr"), event -> !event.hasField("pe"));
        }

        Config report = report(profile);

        assertThat(String.join("\n", report.getStringList("notes")))
                .contains("pe-2.jfr is left out", "empty.jfr is left out", "foreign.jfr is left out: it has no totals")
                .contains("There is no recording of PE 2");
        assertThat(site(report, "barrier").getLong("calls")).isEqualTo(2 * ROUNDS);
        assertThat(site(report, "barrier").getIsNull("lastPe")).isTrue();
    }

    private static void assertFindsSlowPe(Config report) {
        Config barrier = site(report, "barrier");
        assertThat(barrier.getInt("lastPe")).isEqualTo(SLOW_PE);
        assertThat(barrier.getLong("calls")).isEqualTo(3 * ROUNDS);
        assertThat(site(report, "broadcast").getInt("lastPe")).isZero();
        assertThat(site(report, "put").getLong("bytes")).isEqualTo(3 * ROUNDS * 1024);
        List<? extends Config> pes = report.getConfigList("pes");
        assertThat(pes.get(SLOW_PE).getDouble("waitingShare"))
                .isLessThan(pes.get(1).getDouble("waitingShare"));
        // PE 1 puts to PE 2, and broadcasts to all.
        assertThat(pes.get(1).getConfigList("traffic"))
                .extracting(peer -> peer.getLong("sentBytes"))
                .containsExactly(16L * ROUNDS, 16L * ROUNDS, (16L + 1024) * ROUNDS);
    }

    private static void assertSite(Config report, String comment, String activity, long bytes) {
        Config site = site(report, comment);
        assertThat(List.<Object>of(site.getString("activity"), site.getLong("calls"), site.getLong("bytes")))
                .as(comment)
                .containsExactly(activity, 2L, bytes);
    }

    private static boolean hasCalls(Path recording) throws IOException {
        return Files.exists(recording)
                && RecordingFile.readAllEvents(recording).stream()
                        .anyMatch(event -> event.getEventType().getName().equals("org.jmca.Site"));
    }
}
