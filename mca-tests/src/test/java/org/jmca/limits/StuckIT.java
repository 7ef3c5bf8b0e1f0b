package org.jmca.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jmca.cli.Jobs;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Waits that can never end, on real processes and without {@code --timeout}. */
public class StuckIT {
    private static final Map<String, String> MESSAGES = Map.of(
            "lock", "PE 1 called close() while it held or awaited the lock",
            "lockInterruptibly", "PE 1 called close() while it held or awaited the lock",
            "receive", "PE 0 waits for a message from PE 1, but PE 1 has called close()",
            "receiveAny", "all other PEs have called close()",
            "send", "PE 0 waits in send for PE 1 to receive, but PE 1 has called close()",
            "cycle", "a cycle of 3 PEs, in which PE 2 waits for PE 0");

    @DataProvider
    Object[][] waits() {
        List<Object[]> rows = new ArrayList<>();
        for (String btl : List.of("sm", "tcp")) {
            MESSAGES.keySet().stream().sorted().forEach(way -> rows.add(new Object[] {btl, way}));
        }
        return rows.toArray(Object[][]::new);
    }

    @Test(groups = "system", dataProvider = "waits")
    public void aVainWaitEndsTheJobWithOneMessage(String btl, String way) {
        Jobs.Result result = Jobs.mca(
                        "run", "-n", "3", "--mca", "btl", btl, "-cp", Jobs.testClasses(), Stuck.class.getName(), way)
                .run();

        assertThat(result.expect(1).err()).containsOnlyOnce("mca: ").contains(MESSAGES.get(way));
    }
}
