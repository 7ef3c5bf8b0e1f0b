package org.jmca.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Fragments show, and lines never mix. The clock is the test's own. */
@Test(singleThreaded = true)
public class LineMergerTest {
    private final ByteArrayOutputStream shown = new ByteArrayOutputStream();
    private LineMerger merger;
    private LineBuffer a;
    private LineBuffer b;
    private long now;

    @BeforeMethod
    void toAFile() {
        start(false);
    }

    private void start(boolean terminal) {
        shown.reset();
        merger = new LineMerger(shown, terminal);
        a = merger.addWriter("a:".getBytes(UTF_8));
        b = merger.addWriter("b:".getBytes(UTF_8));
    }

    public void aPromptShowsAfterAMomentAndOthersWaitForItsEnd() throws IOException {
        assertThat(write(a, "name? ")).isEmpty();
        assertThat(after(LineMerger.FRAGMENT_DELAY)).isEqualTo("a:name? ");
        assertThat(write(b, "line\n")).isEqualTo("a:name? ");
        assertThat(write(a, "thanks\n")).isEqualTo("a:name? thanks\nb:line\n");
    }

    public void aLineThatStaysOpenIsBrokenOffAndLaterShownWhole() throws IOException {
        write(a, "working...");
        after(LineMerger.FRAGMENT_DELAY);
        write(b, "line\n");
        assertThat(after(LineMerger.PATIENCE)).isEqualTo("a:working...\nb:line\n");
        assertThat(write(a, " done\n")).isEqualTo("a:working...\nb:line\na:working... done\n");
    }

    public void aProgressBarGoesOnAtOnceAndIsNotRepeated() throws IOException {
        write(a, "\r1%");
        after(LineMerger.FRAGMENT_DELAY);
        assertThat(write(a, "\r2%")).isEqualTo("a:\r1%\r2%");
        write(b, "line\n");
        after(LineMerger.PATIENCE);
        assertThat(write(a, "\r3%\n")).isEqualTo("a:\r1%\r2%\nb:line\na:\r3%\n");
    }

    public void onlyOnATerminalDoesAFragmentBreakOffAnother() throws IOException {
        for (boolean terminal : new boolean[] {false, true}) {
            start(terminal);
            write(a, "one");
            write(b, "two");
            after(LineMerger.FRAGMENT_DELAY);
            assertThat(after(LineMerger.PATIENCE)).isEqualTo(terminal ? "a:one\nb:two" : "a:one");
        }
    }

    public void aFullBufferWaitsForNobody() throws IOException {
        write(a, "open");
        after(LineMerger.FRAGMENT_DELAY);
        String flood = "x".repeat(LineBuffer.CAPACITY);
        assertThat(write(b, flood)).isEqualTo("a:open\nb:" + flood);
        assertThat(b.length).isZero();
    }

    public void everyLineAppearsWholeAndInOrderWhateverThePauses() throws IOException {
        Random random = new Random(1);
        List<StringBuilder> written = List.of(new StringBuilder(), new StringBuilder());
        for (int step = 0; step < 2000; step++) {
            int writer = random.nextInt(2);
            String piece = List.of("", ";\n", ";\n;\n").get(random.nextInt(3)) + "xy".charAt(writer);
            written.get(writer).append(piece);
            (writer == 0 ? a : b).append(piece.getBytes(UTF_8), now);
            now += Duration.ofMillis(random.nextInt(1500)).toNanos();
            merger.pass(now);
        }
        write(a, ";\n");
        List<String> lines = new ArrayList<>(write(b, ";\n").lines().toList());
        assertThat(lines).allMatch(line -> line.matches("a:x*;?|b:y*;?"));
        for (int writer = 0; writer < 2; writer++) {
            String tag = "ab".charAt(writer) + ":";
            assertThat(lines.stream().filter(line -> line.startsWith(tag) && line.endsWith(";")))
                    .containsExactlyElementsOf((written.get(writer) + ";")
                            .lines()
                            .map(line -> tag + line)
                            .toList());
        }
    }

    private String write(LineBuffer writer, String text) throws IOException {
        writer.append(text.getBytes(UTF_8), now);
        return after(Duration.ZERO);
    }

    private String after(Duration time) throws IOException {
        now += time.toNanos();
        merger.pass(now);
        return shown.toString(UTF_8);
    }
}
