package org.jmca.semantics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jmca.semantics.Settings.both;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jmca.cli.Effort;
import org.jmca.cli.Jobs;
import org.jmca.testkit.semantics.Semantics;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The semantic checks and the examples, on real processes. */
public class ProcessesIT {
    private byte[] plateOfOnePe;

    public record Layout(int nPes, int hosts, Map<String, String> settings) {
        /** Returns the standard output of a job that succeeded without a word on standard error. */
        String run(String... program) {
            List<String> words = new ArrayList<>(List.of("run", "-n", "" + nPes, "--timeout", "4m"));
            if (hosts > 1) {
                words.addAll(List.of("--fake-hosts", "" + hosts));
            }
            settings.forEach((name, value) -> words.addAll(List.of("--mca", name, value)));
            words.addAll(List.of(program));
            Jobs.Result result = Jobs.mca(words.toArray(String[]::new))
                    .timeout(Duration.ofMinutes(5))
                    .run()
                    .expect(0);
            assertThat(result.err()).isEmpty();
            return result.out();
        }
    }

    @Test
    public void semanticsHoldOnOneHost() {
        semanticsHold(new Layout(2, 1, Settings.NONE), 4);
    }

    @Test(groups = "system")
    public void semanticsHoldThroughRelays() {
        semanticsHold(new Layout(3, 2, Settings.RELAYS), 1);
    }

    private static void semanticsHold(Layout layout, int scale) {
        String out =
                layout.run("-cp", Jobs.classPathOf(Semantics.class), Semantics.class.getName(), "" + scale, "" + scale);
        assertThat(out).contains("semantics: all checks passed");
    }

    @DataProvider
    public Object[][] further() {
        return Effort.sample(5, new Object[][] {
            {new Layout(1, 1, Settings.NONE), 2},
            {new Layout(2, 1, Settings.TCP), 2},
            {new Layout(5, 1, Settings.NONE), 1},
            {new Layout(3, 2, Settings.NONE), 8},
            {new Layout(3, 2, Settings.SCARCE), 1},
            {new Layout(3, 1, Settings.NONE), 1},
            {new Layout(5, 2, Settings.RELAYS), 1},
            {new Layout(3, 1, Settings.TCP), 1},
            {new Layout(5, 2, Settings.NONE), 1},
            {new Layout(3, 1, both(Settings.TCP, Settings.ALGORITHMS.get(0))), 1},
            {new Layout(3, 1, both(Settings.TCP, Settings.ALGORITHMS.get(1))), 1},
            {new Layout(3, 1, both(Settings.TCP, Settings.ALGORITHMS.get(2))), 1}
        });
    }

    @Test(groups = "system", dataProvider = "further")
    public void semanticsHoldInFurtherConfigurations(Layout layout, int scale) {
        semanticsHold(layout, scale);
    }

    @DataProvider
    public Object[] forExamples() {
        return Effort.sample(2, new Object[] {
            new Layout(3, 1, both(Settings.TCP, Settings.ALGORITHMS.get(0))),
            new Layout(3, 1, both(both(Settings.TCP, Settings.ALGORITHMS.get(1)), Settings.SCARCE)),
            new Layout(3, 2, Settings.ALGORITHMS.get(2)),
            new Layout(5, 2, Settings.RELAYS)
        });
    }

    /** IntegerSort and RandomAccess check themselves. Heat must draw what it draws on one PE. */
    @Test(groups = "system", dataProvider = "forExamples")
    public void examplesRun(Layout layout) throws IOException {
        assertThat(layout.run("examples/Hello.java")).contains("PE " + (layout.nPes - 1));
        layout.run("examples/IntegerSort.java", "S");
        layout.run("examples/RandomAccess.java", "14");
        if (plateOfOnePe == null) {
            plateOfOnePe = plate(new Layout(1, 1, Settings.NONE));
        }
        assertThat(plate(layout)).isEqualTo(plateOfOnePe);
    }

    private static byte[] plate(Layout layout) throws IOException {
        Path picture = Files.createTempFile("heat", ".png");
        try {
            layout.run("examples/Heat.java", "64", "100", picture.toString());
            return Files.readAllBytes(picture);
        } finally {
            Files.delete(picture);
        }
    }
}
