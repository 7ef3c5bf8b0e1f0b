package org.jmca.joining;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jmca.cli.Jobs;
import org.testng.annotations.Test;

public class ManyJoinsIT {
    @Test(groups = "system")
    public void twoHundredJobsLeaveNothingEvenWithoutACollector() {
        Jobs.Result result = Jobs.command(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:+UnlockExperimentalVMOptions",
                        "-XX:+UseEpsilonGC",
                        "-Xmx2g",
                        "-Xlog:disable",
                        "-XX:NativeMemoryTracking=summary",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ManyJoins.class.getName(),
                        "200")
                .timeout(Duration.ofMinutes(2))
                .run()
                .expect(0);
        List<String> holdings = result.out().lines().toList();
        assertThat(holdings).hasSize(2);
        assertThat(holdings.getLast()).isEqualTo(holdings.getFirst()).doesNotContain("jmca");
        assertThat(result.err()).isEmpty();
    }
}
