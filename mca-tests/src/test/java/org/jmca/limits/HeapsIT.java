package org.jmca.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jmca.cli.Jobs;
import org.jmca.cli.launch.LaunchProgram;
import org.testng.annotations.Test;

/** The PEs' Java heaps fit a cgroup together, and leave room for symmetric arrays. */
@Test(groups = "system")
public class HeapsIT {
    private static final int LIMIT_MIB = 2048;

    public void eightPesThatMakeGarbageFit() throws IOException {
        List<Integer> heaps = heaps(Map.of(), "churn", "run", "-n", "8");
        assertThat(heaps).hasSize(8).allMatch(heap -> heap > LIMIT_MIB / 20 && heap <= LIMIT_MIB / 16);
    }

    public void execTakesItsShareFromTheLaunchersCountUnlessTheUserChooses() throws IOException {
        Map<String, String> oneOfEight = Map.of("OMPI_COMM_WORLD_LOCAL_SIZE", "8");
        assertThat(heaps(oneOfEight, "jvm", "exec").getFirst()).isBetween(LIMIT_MIB / 20, LIMIT_MIB / 16);
        assertThat(heaps(oneOfEight, "jvm", "exec", "-J-Xmx400m").getFirst()).isBetween(350, 400);
        assertThat(heaps(oneOfEight, "jvm", "exec", "-J-Xms200m").getFirst()).isBetween(175, 200);
    }

    private static List<Integer> heaps(Map<String, String> environment, String program, String... options)
            throws IOException {
        try (Cgroup cgroup = Cgroup.withMemory((long) LIMIT_MIB << 20)) {
            List<String> words = new ArrayList<>(cgroup.prefix());
            words.add(Jobs.script());
            words.addAll(List.of(options));
            words.addAll(List.of("-cp", Jobs.testClasses(), LaunchProgram.class.getName(), program));
            return Jobs.command(words.toArray(String[]::new))
                    .environment(environment)
                    .run()
                    .expect(0)
                    .out()
                    .lines()
                    .filter(line -> line.startsWith("heap "))
                    .map(line -> Integer.parseInt(line.substring("heap ".length())))
                    .toList();
        }
    }
}
