package org.jmca.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import javax.imageio.ImageIO;
import org.jmca.cli.Jobs;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

@Test(timeOut = 180_000)
public class ExamplesIT {
    private Path classes;

    @BeforeClass
    void compile() throws IOException {
        classes = Applications.folder("examples");
        String sort = Files.readString(Applications.source("IntegerSort"));
        Path wrong = Files.writeString(classes.resolve("WrongSort.java"), sort.replace("64917", "64918"));
        String gradient = Files.readString(Applications.source("ConjugateGradient"));
        Path wrongGradient = Files.writeString(
                classes.resolve("WrongGradient.java"), gradient.replace("8.5971775078648", "8.5971775178648"));
        List<Path> sources = new ArrayList<>(List.of(wrong, wrongGradient));
        Applications.EXAMPLES.forEach(example -> sources.add(Applications.source(example)));
        Applications.compile(classes, sources);
    }

    private Jobs.Result run(String options, String program) {
        List<String> words = new ArrayList<>(List.of(("run " + options).split(" ", -1)));
        words.addAll(List.of("-cp", classes.toString()));
        words.addAll(List.of(program.split(" ", -1)));
        return Jobs.mca(words.toArray(String[]::new)).directory(classes).run();
    }

    public void helloDrawsEachTicketOnce() {
        Jobs.Result result = run("-n 2", "Hello").expect(0);
        assertThat(result.out()).contains("drew 0; all tickets add up to 1", "drew 1; all", "Hello: 2 PEs");
        assertThat(result.err()).isEmpty();
    }

    public void integerSortVerifiesThroughRelays() {
        assertThat(run("-n 5 --fake-hosts 2 --mca spml_ikrit_use_relays 1", "IntegerSort")
                        .expect(0)
                        .out())
                .contains("class W", "5 PEs", "verified");
    }

    public void integerSortFailsOnAnotherRank() {
        Jobs.Result result = run("-n 2", "WrongSort S").expect(1);
        assertThat(result.err()).contains("FAILED: 40 of 50 ranks match");
        assertThat(result.out()).isEmpty();
    }

    public void aBadArgumentGetsTheUsageOnce() {
        assertThat(run("-n 2", "IntegerSort Z").expect(2).err())
                .containsOnlyOnce("usage: IntegerSort")
                .doesNotContain("\tat ");
    }

    public void randomAccessLosesNoUpdateAcrossHosts() {
        assertThat(run("-n 3 --fake-hosts 2", "RandomAccess 12").expect(0).out())
                .contains("16384 updates", "0 errors");
    }

    @Test(groups = "system", timeOut = 180_000)
    public void conjugateGradientMatchesThePublishedValue() {
        assertThat(run("-n 3 --fake-hosts 2", "ConjugateGradient S").expect(0).out())
                .contains("class S", "3 PEs", "zeta 8.5971775078", "verified");
    }

    @Test(groups = "system", timeOut = 180_000)
    public void conjugateGradientFailsOnAnotherValue() {
        assertThat(run("-n 1", "WrongGradient S").expect(1).err()).contains("FAILED: zeta is 8.5971775078");
    }

    @Test(groups = "system", timeOut = 180_000)
    public void kMeansResumesAfterDyingInTheMiddleOfACheckpoint() throws IOException {
        Path dying = Applications.folder("dying");
        String source =
                Files.readString(Applications.source("KMeans")).replace("out.write(MODELS.encode(model));", """
                out.write(MODELS.encode(model), 0, model.step() < 3 ? MODELS.encode(model).length : 100);
                if (model.step() == 3) Runtime.getRuntime().halt(9);
                """);
        Applications.compile(dying, List.of(Files.writeString(dying.resolve("KMeans.java"), source)));
        Jobs.mca("run", "-n", "2", "-cp", dying.toString(), "KMeans", "5000", "saved")
                .directory(classes)
                .run()
                .expect(9);
        assertThat(classes.resolve("saved.partial")).hasSize(100);

        String resumed =
                run("-n 3 --fake-hosts 2", "KMeans 5000 saved").expect(0).out();

        String unbroken = run("-n 1", "KMeans 5000 other").expect(0).out();
        assertThat(resumed).contains("resuming after step 2").endsWith(unbroken.substring(unbroken.indexOf(" PEs,")));
        assertThat(classes).isDirectoryNotContaining("glob:**/saved*");
    }

    @Test(groups = "system", timeOut = 180_000)
    public void kMeansLeavesAFileThatIsNoCheckpointAlone() throws IOException {
        Path notes = Files.writeString(classes.resolve("notes"), "my notes");
        assertThat(run("-n 2", "KMeans 5000 notes").expect(1).err()).containsOnlyOnce("cannot resume from notes");
        assertThat(notes).hasContent("my notes");
    }

    @Test(groups = "system", timeOut = 180_000)
    public void randomAccessLosesNoUpdateInTheMail() {
        assertThat(run("-n 3 --fake-hosts 2 --mca mailbox_direct_limit 1", "RandomAccess --mailbox 16")
                        .expect(0)
                        .out())
                .contains("262144 updates", "0 errors");
    }

    public void wordCountReadsFilesAsUsersSaveThem() throws IOException {
        Files.writeString(classes.resolve("unix.txt"), "The caf\u00e9 isn't open.\n\nthe end");
        Files.writeString(classes.resolve("windows.txt"), "\ufeffTHE cafe\u0301\r\n'isn\u2019t'\t\ufffd the\rend\r\n");
        Files.writeString(classes.resolve("empty.txt"), "");
        assertThat(run("-n 3 --fake-hosts 2", "WordCount unix.txt empty.txt windows.txt")
                        .expect(0)
                        .out()
                        .lines()
                        .map(String::strip))
                .containsExactly(
                        "4 the",
                        "2 caf\u00e9",
                        "2 end",
                        "2 isn't",
                        "1 open",
                        "WordCount: 11 words, 5 different, verified");
    }

    public void wordCountNamesTheLineThatIsNotUtf8() throws IOException {
        Files.writeString(classes.resolve("latin.txt"), "one\r\ntwo\r\ncaf\u00e9\r\n", StandardCharsets.ISO_8859_1);
        Jobs.Result result = run("-n 2", "WordCount latin.txt").expect(2);
        assertThat(result.err())
                .containsOnlyOnce("latin.txt:3: this is not text in UTF-8")
                .doesNotContain("\tat ");
        assertThat(result.out()).isEmpty();
    }

    public void heatDrawsTheSamePictureOnAnyNumberOfPes() throws IOException {
        run("-n 1", "Heat 50 100 alone.png").expect(0);
        run("-n 3 --fake-hosts 2", "Heat 50 100 shared.png").expect(0);
        assertThat(classes.resolve("shared.png")).hasSameBinaryContentAs(classes.resolve("alone.png"));

        BufferedImage picture = ImageIO.read(classes.resolve("shared.png").toFile());
        int heater = picture.getRGB(15, 16) >> 16 & 0xff;
        int nearby = picture.getRGB(15, 25) >> 16 & 0xff;
        int corner = picture.getRGB(49, 49) >> 16 & 0xff;
        assertThat(nearby).isStrictlyBetween(corner, heater);
    }

    /** The ranks solve the four equations of this graph, in which node 900 has no edge of its own. */
    public void pageRankReadsAnEdgeListAsItIsSaved() throws IOException {
        String text = "\uFEFF# Directed graph\r\n# FromNodeId\tToNodeId\r\n7\t30\r\n\r\n 7  116374117927631468606 \r\n"
                + "30\t116374117927631468606\r\n116374117927631468606 07 # back\r\n116374117927631468606\t900";
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(classes.resolve("edges.txt.gz")))) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        }
        assertThat(run("-n 3 --fake-hosts 2", "PageRank edges.txt.gz").expect(0).out())
                .startsWith("""
                        0.345341  node 116374117927631468606
                        0.233994  node 7
                        0.233994  node 900
                        0.186671  node 30
                        """)
                .contains("4 nodes, 5 edges, 3 PEs", "verified");
    }

    public void pageRankNamesAMalformedLine() throws IOException {
        Files.writeString(classes.resolve("bad.txt"), "# edges\n1 2\n2 x\n");
        Jobs.Result result = run("-n 2", "PageRank bad.txt").expect(1);
        assertThat(result.err())
                .containsOnlyOnce("bad.txt:3: expected two node numbers")
                .contains("\"2 x\"")
                .doesNotContain("\tat ");
        assertThat(result.out()).isEmpty();
    }

    @Test(groups = "system", timeOut = 180_000)
    public void pageRankVerifiesItsGeneratedGraphAndNoticesLostFlows() throws IOException {
        assertThat(run("-n 2", "PageRank").expect(0).out()).contains("62500 nodes, 1000000 edges", "verified");

        String lossy = Files.readString(Applications.source("PageRank")).replace("(flows), Op.SUM", "(flows), Op.MAX");
        Applications.compile(classes, List.of(Files.writeString(classes.resolve("LossyRank.java"), lossy)));
        assertThat(run("-n 2", "LossyRank --edges 100").expect(1).err()).contains("PageRank FAILED");
    }
}
