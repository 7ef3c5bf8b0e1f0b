package org.jmca.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.jmca.cli.Effort;
import org.jmca.cli.Jobs;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Jobs that are large in memory or in PEs. */
@Test(groups = "system")
public class SizeIT {
    private static final Duration LIMIT = Duration.ofMinutes(5);

    @DataProvider
    Object[] transports() {
        return new Object[] {"sm", "tcp"};
    }

    @Test(groups = "system", dataProvider = "transports")
    public void singleTransfersPassFourGibibytes(String btl) {
        Jobs.Result result = Jobs.mca(
                        "run", "-n", "2", "--mca", "btl", btl, "-cp", Jobs.testClasses(), HugeArrays.class.getName())
                .timeout(LIMIT)
                .run();

        assertThat(result.expect(0).out()).isEqualTo("ok\nok\n");
    }

    @Test(groups = {"system", "alone"})
    public void manyPesOnEightHostsSort() {
        String pes = Effort.EXHAUSTIVE ? "64" : "16";
        Jobs.Result result = Jobs.mca("run", "-n", pes, "--fake-hosts", "8", "examples/IntegerSort.java", "A")
                .timeout(LIMIT)
                .run();

        assertThat(result.expect(0).out()).contains(pes + " PEs", "verified");
    }
}
