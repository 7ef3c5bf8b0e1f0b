package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.jmca.cli.Jobs;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What a PE starts is a job of its own under every launcher, and a wrapper script's JVM is still the PE. */
public class DescendantsIT {
    private static final String PLAIN_JAVA =
            "\"$JAVA\" -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED -cp \"${MCA%/bin/mca}/lib/*:$CLASSES\" $PROGRAM";
    private static final String ON_LOOPBACK = "ip link set lo up && exec sh -c \"$0\"";

    @Test
    public void aPeCanRunAJob() {
        Jobs.Result result = Script.run("""
                "$MCA" run -n 2 -cp "$CLASSES" $PROGRAM start '
                    "$MCA" exec -cp "$CLASSES" $PROGRAM size child; "$MCA" run -n 2 -- echo nested'
                """);
        assertThat(result.expect(0).out().lines())
                .containsExactlyInAnyOrder("child of 1", "nested", "nested", "parent of 2", "parent of 2");
    }

    @Test(groups = "system")
    public void aChildMayStartBeforeItsPeJoinsAndLoseItsParent() {
        Jobs.Result result = Script.run("""
                "$MCA" run -n 2 -cp "$CLASSES" $PROGRAM start-early '(JAVA size orphan &) | cat'
                "$MCA" run -n 2 -- "$MCA" run -n 1 -cp "$CLASSES" $PROGRAM size nested
                """.replace("JAVA", PLAIN_JAVA));
        assertThat(result.expect(0).out().lines())
                .containsExactlyInAnyOrder(
                        "orphan of 1", "orphan of 1", "parent of 2", "parent of 2", "nested of 1", "nested of 1");
    }

    @DataProvider
    Object[] launchers() {
        return new Object[] {
            "\"$MCA\" run -n 2 --",
            "mpiexec.hydra -localhost 127.0.0.1 -n 2",
            "mpirun.openmpi --allow-run-as-root --oversubscribe -n 2",
            "srun --mpi=pmi2 -n 2",
            "srun --mpi=pmix -n 2",
        };
    }

    /** Each PE is below a wrapper script: first a plain JVM, and then one that mca starts. */
    @Test(groups = "system", dataProvider = "launchers")
    public void underEachLauncher(String launcher) {
        Jobs.Result result = isolated(launcher.startsWith("srun"), """
                export CHILDREN='JAVA size child; "$MCA" run -n 2 -cp "$CLASSES" $PROGRAM size nested'
                LAUNCHER sh -c 'JAVA start "$CHILDREN"; exit'
                export CHILDREN='JAVA size child'
                LAUNCHER sh -c '"$MCA" exec -cp "$CLASSES" $PROGRAM start "$CHILDREN"; exit'
                """.replace("LAUNCHER", launcher));
        assertThat(result.expect(0).out().lines())
                .as("%s", result)
                .containsExactlyInAnyOrder(
                        "child of 1",
                        "nested of 2",
                        "nested of 2",
                        "parent of 2",
                        "parent of 2",
                        "child of 1",
                        "parent of 2",
                        "parent of 2");
    }

    /** The inner tasks have the same names and values of variables as the PE that started their launcher. */
    @Test(groups = "system")
    public void aPeCanStartAnotherLauncher() {
        Jobs.Result result = isolated(false, """
                export HYDRA='mpiexec.hydra -localhost 127.0.0.1 -n 2'
                $HYDRA JAVA start '$HYDRA JAVA size inner </dev/null'
                """);
        assertThat(result.expect(0).out().lines())
                .containsExactlyInAnyOrder("inner of 2", "inner of 2", "parent of 2", "parent of 2");
    }

    /** Runs a script in a network namespace of its own, beside a Slurm cluster or none. */
    private static Jobs.Result isolated(boolean slurm, String script) {
        String whole = script.replace("JAVA", PLAIN_JAVA);
        return (slurm
                        ? Jobs.command(Jobs.root() + "/dev/slurm", "--nodes", "1", "sh", "-c", whole)
                        : Jobs.command("unshare", "--net", "sh", "-c", ON_LOOPBACK, whole))
                .environment(Script.variables())
                .timeout(Duration.ofMinutes(2))
                .run();
    }
}
