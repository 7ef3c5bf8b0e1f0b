package org.jmca.messages;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.jmca.cli.Jobs;
import org.testng.annotations.Test;

/** A deadlock is certain only where a PE's process has no other thread, so this needs real processes. */
public class DeadlockIT {
    @Test(groups = "system")
    public void sendsThrowOnlyWhereNoThreadCouldEverReceive() {
        Jobs.Result result = Jobs.mca(
                        "run", "-n", "5", "--fake-hosts", "2", "-cp", Jobs.testClasses(), Cycles.class.getName())
                .environment(Map.of(
                        "MCA_spml_ikrit_message_buffer",
                        "" + Cycles.BUFFER,
                        "MCA_pml_buffer",
                        "" + Cycles.BUFFER,
                        "MCA_spml_ikrit_deadlock_timeout",
                        "20ms",
                        "MCA_pml_deadlock_timeout",
                        "20ms"))
                .run();

        List<String> lines = result.expect(0).out().lines().toList();
        for (String round : List.of("pairs 0", "pairs 1")) {
            assertThat(thrown(lines, round, 0)).contains("PE 0 and PE 1 each wait", "spml_ikrit_message_buffer");
            assertThat(thrown(lines, round, 1)).contains("deadlock: PE 0 and PE 1 each wait");
            assertThat(thrown(lines, round, 3)).contains("deadlock: PE 2 and PE 3 each wait");
            assertThat(thrown(lines, round, 4)).contains("deadlock: PE 4 waits in send for itself");
        }
        assertThat(lines).filteredOn(line -> line.startsWith("cycle")).hasSize(1);
        assertThat(thrown(lines, "cycle", 1)).contains("deadlock", "for PE 3", "cycle of 4 PEs", "PE 4 waits");
        assertThat(thrown(lines, "tagged", 0)).contains("deadlock", "pml_buffer (now 4096 bytes)");
        assertThat(thrown(lines, "tagged", 1)).contains("deadlock");
        assertThat(thrown(lines, "after threads", 0)).contains("deadlock");
        assertThat(thrown(lines, "after threads", 1)).contains("deadlock");
        assertThat(lines).noneMatch(line -> line.startsWith("late"));
    }

    private static String thrown(List<String> lines, String scene, int pe) {
        return lines.stream()
                .filter(line -> line.startsWith(scene + ", PE " + pe + ": "))
                .findFirst()
                .orElse("nothing in " + lines);
    }
}
