package org.jmca.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jmca.cli.Jobs;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Teams against the kernel's real limits. */
public class TeamLimitsIT {
    private static final long USUAL_MAP_COUNT = 65_530;

    @Test
    public void aSplitIsRefusedOnAllMembersWhenOneLacksDescriptors() {
        check("ulimit -n 200", "descriptors", "PE 1 has .* \\(ulimit -n is 200\\)");
    }

    @Test(groups = "system")
    public void aSplitIsRefusedBeforeTheJvmRunsOutOfMappings() throws IOException {
        long limit = Long.parseLong(
                Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).getFirst());
        if (limit > USUAL_MAP_COUNT) {
            throw new SkipException("vm.max_map_count is " + limit + ", which takes too long to reach");
        }
        check("true", "mappings", "\\(vm.max_map_count is " + limit + "\\)");
    }

    private static void check(String setUp, String resource, String refusal) {
        Jobs.Result result = Jobs.command(
                        "bash",
                        "-c",
                        setUp + "; exec \"$@\"",
                        "bash",
                        Jobs.script(),
                        "run",
                        "-n",
                        "2",
                        "-cp",
                        Jobs.testClasses(),
                        TooManyTeams.class.getName(),
                        resource)
                .timeout(Duration.ofMinutes(3))
                .run();
        List<String> lines = result.expect(0).out().lines().sorted().toList();
        assertThat(lines).hasSize(4).endsWith("then 2", "then 2");
        assertThat(lines.getFirst())
                .isEqualTo(lines.get(1))
                .containsPattern(refusal)
                .contains("close()");
    }
}
