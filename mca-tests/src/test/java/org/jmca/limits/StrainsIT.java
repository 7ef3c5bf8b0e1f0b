package org.jmca.limits;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.jmca.cli.Jobs;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Limits and mistakes, on real processes. */
public class StrainsIT {
    @DataProvider
    Object[] transports() {
        return new Object[] {"sm", "tcp"};
    }

    @Test(groups = "system", dataProvider = "transports")
    public void aJobOutlivesRefusalsChurnAFloodAndARacingClose(String btl) {
        Jobs.Result result = run(btl, "limits").expect(0);

        Map<String, Long> lines = result.out().lines().collect(groupingBy(line -> line, counting()));
        assertThat(result.err()).isEmpty();
        assertThat(lines)
                .hasSize(6)
                .containsEntry("mappings grew by 0", 2L)
                .containsEntry("the flood brought 200000", 2L)
                .containsEntry("a racing thread found it closed", 6L);
        assertThat(result.out().lines())
                .filteredOn(line -> line.contains("raise spml_ikrit_max_message"))
                .hasSize(2);
        assertThat(result.out().lines())
                .filteredOn(line -> line.contains("cgroup"))
                .hasSize(2);
        assertThat(result.out().lines())
                .filteredOn(line -> line.contains("is 1 PiB; raise it"))
                .hasSize(2);
    }

    @Test(groups = "system", dataProvider = "transports")
    public void aMismatchOrAnEarlyCloseEndsTheJobWithOneMessage(String btl) {
        assertThat(run(btl, "mismatch").expect(1).err())
                .containsOnlyOnce("PE 0 called allReduce(one long, SUM) while PE 1 called sync() or barrier()");
        assertThat(run(btl, "close").expect(1).err())
                .containsOnlyOnce("PE 0 called allReduce(one long, SUM) while PE 1 called close()");
    }

    @Test(groups = "system")
    public void allPesFloodingOneStayWithinASmallHeap() {
        String heap = "-J-Xmx" + Flood.MEGABYTES + "m";
        Jobs.Result result = Jobs.mca("run", "-n", "4", heap, "-cp", Jobs.testClasses(), Flood.class.getName())
                .environment(Map.of("MCA_btl", "tcp"))
                .run();

        assertThat(result.expect(0).out()).isEqualTo("each element is 10.0\n");
    }

    private static Jobs.Result run(String btl, String what) {
        return Jobs.mca("run", "-n", "2", "-cp", Jobs.testClasses(), Strains.class.getName(), what)
                .environment(Map.of("MCA_btl", btl, "MCA_memheap_max_size", "1PiB"))
                .run();
    }
}
