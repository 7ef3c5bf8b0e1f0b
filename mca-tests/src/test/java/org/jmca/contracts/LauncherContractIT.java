package org.jmca.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jmca.cli.Jobs;
import org.testng.annotations.Test;

/** The pmi components pass their suite as three processes of a real launcher. */
public class LauncherContractIT {
    @Test
    public void wireUnderMcaRun() {
        check("wire", Jobs.script(), "run", "-n", "3", "--");
    }

    @Test(groups = "system")
    public void wireUnderHydra() {
        check("wire", "mpiexec.hydra", "-n", "3");
    }

    @Test(groups = "system")
    public void pmixUnderOpenMpi() {
        check("pmix", "mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "3");
    }

    private static void check(String component, String... launcher) {
        List<String> words = new ArrayList<>(List.of(launcher));
        words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        words.addAll(List.of("--enable-native-access=ALL-UNNAMED", Bundled.class.getName(), "pmi", component));
        Jobs.Result result = Jobs.command(words.toArray(String[]::new))
                .environment(Map.of("CLASSPATH", System.getProperty("java.class.path")))
                .run()
                .expect(0);
        assertThat(result.out().split(Bundled.PASSED, -1)).hasSize(4);
    }
}
