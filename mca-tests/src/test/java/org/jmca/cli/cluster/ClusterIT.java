package org.jmca.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jmca.cli.Jobs;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Jobs under the real srun, mpiexec.hydra and mpirun. Each launcher has a network namespace to itself. */
@Test(groups = "system", timeOut = 300_000)
public class ClusterIT {
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final String ON_LOOPBACK = "ip link set lo up && exec \"$@\"";
    private static final String MPIRUN = "mpirun.openmpi --allow-run-as-root --oversubscribe";

    private String sortJar;
    private String programJar;

    enum Starter {
        SRUN_PMI2(2, "srun -N 2 --mpi=pmi2"),
        SRUN_PMIX(1, "srun --mpi=pmix"),
        HYDRA(0, "mpiexec.hydra -localhost 127.0.0.1"),
        OPEN_MPI(0, MPIRUN);

        final int slurmNodes;
        final String command;

        Starter(int slurmNodes, String command) {
            this.slurmNodes = slurmNodes;
            this.command = command;
        }
    }

    @BeforeClass
    void build() throws IOException {
        Path folder = Applications.folder("cluster");
        Applications.compile(folder, List.of(Applications.source("IntegerSort")));
        sortJar = Applications.jar(folder, "IntegerSort", folder.resolve("sort.jar"))
                .toString();
        Path tests = Path.of(Jobs.testClasses());
        programJar = Applications.jar(tests, ClusterProgram.class.getName(), folder.resolve("program.jar"))
                .toString();
    }

    /** A shell script, beside a Slurm cluster of that many nodes or none. Paths reach it as variables. */
    private Jobs script(int slurmNodes, String script) {
        Jobs job = slurmNodes > 0
                ? Jobs.command(Jobs.root() + "/dev/slurm", "--nodes", "" + slurmNodes, "sh", "-c", script)
                : Jobs.command("unshare", "--net", "sh", "-c", ON_LOOPBACK, "sh", "sh", "-c", script);
        return job.timeout(Duration.ofMinutes(3))
                .environment(Map.of("JAVA", JAVA, "MCA", Jobs.script(), "SORT", sortJar, "PROGRAM", programJar));
    }

    @DataProvider
    Object[] starters() {
        return Starter.values();
    }

    /** One script for all the jobs, since a Slurm cluster takes seconds to start. */
    @Test(groups = "system", dataProvider = "starters", timeOut = 300_000)
    public void integerSortVerifiesAndExitOrAnExceptionEndsTheJob(Starter starter) {
        String jobs = """
                START -n 4 "$MCA" exec "$SORT" S; echo "exec: $?"
                START -n 3 "$JAVA" -jar "$SORT" S; echo "jar: $?"
                START -n 3 "$JAVA" -jar "$PROGRAM" exit 0; echo "exit 0: $?"
                START -n 3 "$JAVA" -jar "$PROGRAM" exit 3; echo "exit 3: $?"
                START -n 3 "$JAVA" -jar "$PROGRAM" throw 2>&1; echo "throw: $?"
                """;
        Jobs.Result result = script(starter.slurmNodes, jobs.replace("START", starter.command))
                .run();
        assertThat(result.out())
                .as("%s", result)
                .containsSubsequence("4 PEs", "verified", "exec: 0", "3 PEs", "verified", "jar: 0")
                .containsSubsequence("exiting", "exit 0: 0", "exit 3: 3")
                .containsSubsequence("exit 3: 3", "IllegalStateException: on purpose")
                .containsPattern(starter.slurmNodes > 0 ? "throw: (1|137)\n" : "throw: 1\n")
                .doesNotContain("went on");
        assertThat(result.err()).doesNotContain("WARNING", "\tat ");
    }

    public void plainSrunIsAnErrorAndABatchScriptsJavaIsAJobOfOne() {
        String jobs = """
                srun -n 4 "$JAVA" -jar "$PROGRAM" size; echo "srun: $?"
                salloc -n 4 "$JAVA" -jar "$PROGRAM" size
                """;
        Jobs.Result result = script(2, jobs).run().expect(0);
        assertThat(result.out().lines()).containsExactly("srun: 1", "a job of 1");
        assertThat(result.err()).contains("one of 4 tasks", "--mpi=pmi2");
    }

    public void aPinnedPeMakesProgressWhileItSpins() {
        String job =
                MPIRUN + " -n 2 --bind-to hwthread:overload-allowed -x MCA_btl=tcp \"$JAVA\" -jar \"$PROGRAM\" pinned";
        assertThat(script(0, job).run().expect(0).out().lines()).containsExactly("done on 1 core", "done on 1 core");
    }

    public void pmixLeavesSignalHandlersAloneAndJoinsOnce() {
        assertThat(script(0, MPIRUN + " -n 2 \"$JAVA\" -jar \"$PROGRAM\" embed")
                        .run()
                        .expect(0)
                        .out())
                .contains("kept while open: true", "kept after close: true", "second init: this PE has joined")
                .doesNotContain("false");
    }

    public void aMissingLibpmixIsExplained() {
        String job = MPIRUN + " -n 2 \"$JAVA\" -Dmca.pmi_pmix_library=/no/libpmix.so -jar \"$PROGRAM\" size";
        Jobs.Result result = script(0, job).run().expect(1);
        assertThat(result.err())
                .contains("/no/libpmix.so cannot be loaded", "pmi_pmix_library")
                .doesNotContain("\tat ");
        assertThat(result.out()).doesNotContain("a job of");
    }

    public void noPeOutlivesAKilledMpirun() throws InterruptedException {
        try (Jobs.Running job = script(0, "exec " + MPIRUN + " -n 2 \"$JAVA\" -jar \"$PROGRAM\" wait")
                .start()) {
            job.awaitOutput(out -> out.lines().count() == 2);
            List<ProcessHandle> pes = job.handle().children().toList();
            assertThat(pes).hasSize(2);
            try {
                job.handle().destroyForcibly();
                for (int i = 0; i < 300 && pes.stream().anyMatch(ClusterIT::runs); i++) {
                    Thread.sleep(100);
                }
                assertThat(pes).noneMatch(ClusterIT::runs);
            } finally {
                pes.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    /** An orphan that has ended stays a zombie, without a command, until somebody reaps it. */
    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }

    public void benchJoinsTheLaunchersJob() {
        String job = Starter.HYDRA.command + " -n 3 \"$MCA\" bench barrier --millis 1";
        assertThat(script(0, job).run().expect(0).out()).containsOnlyOnce("3 PEs");
    }
}
