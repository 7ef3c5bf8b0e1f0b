package org.jmca.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.testng.annotations.Test;

/** {@code --timeout} ends a job though nobody reads what {@code mca} writes. */
public class BlockedReaderIT {
    @Test(groups = "system")
    public void onStandardErrorWhileTheLauncherHasAWarningToShow() throws Exception {
        String script = "yes >&2 & MCA_btl=^absent \"$0\" exec -cp \"$1\" " + Faulty.class.getName() + " hang";
        assertThat(timesOut(script)).contains("y\ny\n");
    }

    @Test(groups = "system")
    public void onStandardOutputAndTheReportIsStillShown() throws Exception {
        assertThat(timesOut("exec yes")).contains("timed out after 3 s", "output is lost");
    }

    /** The output is more than our pipe holds, and less than it and the PEs' pipes hold together. */
    @Test(groups = "system")
    public void afterAllPesHaveEndedWell() throws Exception {
        assertThat(timesOut("yes | head -c 50000")).contains("output is lost").doesNotContain("timed out");
    }

    /** Returns standard error, which like standard output is not read until the end. */
    private static String timesOut(String script) throws IOException, InterruptedException {
        String[] command = {
            Jobs.script(),
            "run",
            "-n",
            "2",
            "--timeout",
            "3s",
            "--",
            "sh",
            "-c",
            script,
            Jobs.script(),
            Jobs.testClasses()
        };
        Process mca = new ProcessBuilder(command).start();
        try {
            assertThat(mca.waitFor(Duration.ofSeconds(60))).isTrue();
            assertThat(mca.exitValue()).isEqualTo(124);
            return new String(mca.getErrorStream().readAllBytes(), UTF_8);
        } finally {
            mca.destroyForcibly();
        }
    }
}
