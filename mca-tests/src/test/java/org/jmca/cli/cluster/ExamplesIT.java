package org.jmca.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
        List<Path> sources = new ArrayList<>(List.of(wrong));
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
}
