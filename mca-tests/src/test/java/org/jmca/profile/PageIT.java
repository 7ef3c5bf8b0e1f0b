package org.jmca.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.jmca.cli.Jobs;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The page of a real job, in Chromium. */
@Test(groups = "system", singleThreaded = true)
public class PageIT {
    private static final int COLLECTIVE = 0xd55e00;
    private static final int COMPUTING = 0xd5dbe3;
    private static final int MOST_TRAFFIC = 0x124d7d;

    private Path folder;

    @BeforeMethod(alwaysRun = true)
    public void makeFolder() throws IOException {
        folder = Files.createTempDirectory("jmca-page");
    }

    @AfterMethod(alwaysRun = true)
    public void deleteFolder() throws IOException {
        Profiles.delete(folder);
    }

    public void showsTwoPesAndKeepsNamesAsText() throws IOException {
        Profiles.run("-n 2 --profile " + folder, "slow")
                .environment(Map.of("JMCA_HOST", "</script><img/src=x>{{data}}$1&lt;"))
                .run()
                .expect(0);

        String page = open();

        assertThat(page)
                .contains("<td>&lt;/script&gt;&lt;img/src=x&gt;{{data}}$1&amp;lt;</td>")
                .contains("<td>" + Profiles.line("broadcast") + "</td>")
                .doesNotContain("<img", "http:", "https:");
        assertChartsAreDrawn(page);
    }

    public void showsARowForEachOf256Pes() throws IOException {
        Profiles.java("-XX:StartFlightRecording:settings=none,filename=" + folder.resolve("all.jfr"), "many", "256")
                .timeout(Duration.ofMinutes(4))
                .run()
                .expect(0);
        Jobs.mca("report", folder.toString()).run().expect(0);

        String page = open();

        assertThat(page).contains("<td>PE 255</td>").containsPattern("<td>PE 128 \\(\\d+%\\)</td>");
        assertThat(page).containsPattern("id=\"timeline\"[^>]* height=\"796\"");
        assertChartsAreDrawn(page);
    }

    private void assertChartsAreDrawn(String page) throws IOException {
        assertThat(page).contains("</i>collective</span>", "The darkest is");
        BufferedImage picture = ImageIO.read(folder.resolve("page.png").toFile());
        for (int color : List.of(COLLECTIVE, COMPUTING, MOST_TRAFFIC)) {
            assertThat(pixelsOf(picture, color)).as("pixels of %06x", color).isGreaterThan(1000);
        }
    }

    /** Takes a picture of the page, and returns its document as the script has left it. */
    private String open() {
        List<String> command = new ArrayList<>(List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--enable-logging=stderr",
                "--user-data-dir=" + folder.resolve("browser"),
                "--window-size=1200,2600",
                "--screenshot=" + folder.resolve("page.png"),
                "--dump-dom"));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        command.add(folder.resolve("report.html").toUri().toString());
        Jobs.Result result = Jobs.command(command.toArray(String[]::new)).run().expect(0);
        assertThat(result.err()).doesNotContain(":CONSOLE");
        return result.out();
    }

    private static int pixelsOf(BufferedImage picture, int color) {
        int count = 0;
        for (int pixel : picture.getRGB(0, 0, picture.getWidth(), picture.getHeight(), null, 0, picture.getWidth())) {
            count += (pixel & 0xffffff) == color ? 1 : 0;
        }
        return count;
    }
}
