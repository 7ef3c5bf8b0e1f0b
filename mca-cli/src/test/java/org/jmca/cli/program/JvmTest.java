package org.jmca.cli.program;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.jmca.core.pmi.ForeignLauncher;
import org.testng.annotations.Test;

/** The heap and the collector follow a PE's part of the machine. */
public class JvmTest {
    @Test
    public void allHeapsTogetherGetHalfOfTheMemoryAndNoneMoreThanAQuarter() {
        assertThat(command(1, 1)).contains("-XX:MaxRAMPercentage=25.000000");
        assertThat(command(8, 1)).contains("-XX:MaxRAMPercentage=6.250000", "-XX:MinRAMPercentage=6.250000");
        assertThat(command(8, 1, "-XX:MaxRAMPercentage=70")).containsOnlyOnce("RAMPercentage");
    }

    @Test
    public void theCollectorHasAsManyThreadsAsThePeHasCores() {
        assertThat(command(4, 0)).contains("+UseSerialGC");
        assertThat(command(4, 1)).contains("+UseSerialGC");
        assertThat(command(4, 6)).contains("+UseParallelGC", "ParallelGCThreads=6");
        assertThat(command(4, 6, "-XX:+UseZGC")).containsOnlyOnce("GC ");
        assertThat(command(4, 6, "-XX:VMOptionsFile=mine")).doesNotContain("GC ");
    }

    @Test
    public void theInnermostLauncherCountsTheTasksOnThisHost() {
        assertThat(ForeignLauncher.localTasks(Map.of())).isEqualTo(1);
        assertThat(ForeignLauncher.localTasks(Map.of("MPI_LOCALNRANKS", "many")))
                .isEqualTo(1);
        assertThat(ForeignLauncher.localTasks(Map.of("MPI_LOCALNRANKS", "5", "SLURM_STEP_NUM_TASKS", "2")))
                .isEqualTo(5);
        assertThat(ForeignLauncher.localTasks(Map.of("OMPI_COMM_WORLD_LOCAL_SIZE", "7", "JMCA_SIZE", "3")))
                .isEqualTo(3);
        assertThat(List.of("0", "1", "2", "3", "5"))
                .map(node -> ForeignLauncher.localTasks(Map.of(
                        "SLURM_STEP_NUM_TASKS", "41",
                        "SLURM_STEP_TASKS_PER_NODE", "16(x2),3,2(x3)",
                        "SLURM_NODEID", node)))
                .containsExactly(16, 16, 3, 2, 2);
    }

    private static String command(int localPes, int cores, String... userOptions) {
        Settings settings = new Settings(Map.of(), Map.of(), List.of(userOptions));
        Invocation invocation = Jvm.invocation(settings, new HostShare(localPes, cores), List.of(), "Main", List.of());
        return String.join(" ", invocation.command());
    }
}
