package org.jmca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.testng.annotations.Test;

/** Plugins are closed after {@code Shmem.exit}, on every PE, and the threads that still run notice nothing. */
public class ExitIT {
    @Test
    public void pluginsGetFiniAndThenClose() {
        expectPhases("tcp", 50, 7, "bystander fini", "transport fini", "bystander close", "transport close");
    }

    @Test(groups = "system")
    public void aTransportThatMapsPeersIsOnlyClosed() {
        expectPhases("sm", 200, 7, "bystander fini", "bystander close", "transport close");
    }

    @Test(groups = "system")
    public void waitingThreadsKeepQuietThroughASlowClose() {
        expectPhases("tcp", 5500, 0, "bystander fini", "transport fini", "bystander close", "transport close");
    }

    private static void expectPhases(String btl, int millis, int status, String... phases) {
        Jobs.Result result = Jobs.mca(
                        "run",
                        "-n",
                        "2",
                        "-cp",
                        Jobs.testClasses(),
                        ExitProgram.class.getName(),
                        btl,
                        "" + millis,
                        "" + status)
                .run()
                .expect(status);
        assertThat(result.err()).isEmpty();
        for (String pe : List.of("0 ", "1 ")) {
            assertThat(result.out().lines().filter(line -> line.startsWith(pe)))
                    .map(line -> line.substring(pe.length()))
                    .containsExactly(phases);
        }
    }
}
