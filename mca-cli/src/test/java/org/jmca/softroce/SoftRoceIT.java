package org.jmca.softroce;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The stack on the real libibverbs. One boot of the guest runs everything, and the tests read what it printed. */
@Test(groups = "system")
public class SoftRoceIT {
    /**
     * Hydra starts the job with the faults because it tells the PEs nothing. The shell around each PE outlives a killed
     * one until the other has ended, so only the adapter can bring the news.
     */
    private static final String SCRIPT = """
            section() { echo "== $1 at $SECONDS s"; shift; "$@"; echo "status $?"; }
            section jobs setpriv --bounding-set -ipc_lock "$JAVA" org.jmca.softroce.GuestJobs
            section launched "$JAVA" org.jmca.cli.Main run -n 3 --fake-hosts 2 --mca btl sm,verbs \\
                --mca btl_verbs_verbose 40 -- "$JAVA" IntegerSort S
            section faults mpiexec.hydra -launcher fork -hosts localhost -n 2 sh -c '
                "$JAVA" -Dmca.btl=verbs -Dmca.btl_verbs_receive_buffers=8 org.jmca.softroce.PauseThenKill
                if [ "$PMI_RANK" = 0 ]; then touch /dev/shm/done; fi
                until [ -e /dev/shm/done ]; do sleep 1; done'
            echo "== end at $SECONDS s"
            """;

    private String transcript;

    @BeforeClass(groups = "system")
    public void boot() throws IOException {
        transcript = new Guest().run(SCRIPT, Duration.ofMinutes(15));
    }

    @DataProvider
    Object[] checks() {
        return GuestJobs.checks().keySet().toArray();
    }

    @Test(groups = "system", dataProvider = "checks")
    public void jobOfThreadsPasses(String check) {
        assertThat(section("jobs")).contains(GuestJobs.PASSED + check + " in ");
    }

    public void integerSortVerifiesInProcesses() {
        assertThat(section("launched"))
                .contains("rxe0:1 is 198.18.0.1", "connecting rail 0 to PE 2", "3 PEs", "verified", "status 0")
                .doesNotContainIgnoringCase("warning");
    }

    public void aPausedPeIsNotDead() {
        assertThat(section("faults")).contains("the paused PE lives");
    }

    public void aKilledPeIsNamedWithDeviceAndStatus() {
        Matcher notice = Pattern.compile("noticed PE 1 after (\\d+) ms: (.*)").matcher(section("faults"));
        assertThat(notice.find()).as(section("faults")).isTrue();
        assertThat(notice.group(2)).contains("PE 1", "rxe0:1", "transport retry counter exceeded (status 12");
        assertThat(Long.parseLong(notice.group(1))).isLessThan(5_000);
    }

    private String section(String name) {
        Matcher section =
                Pattern.compile("(?ms)^== " + name + " at .*?(?=^== )").matcher(transcript);
        assertThat(section.find())
                .as("the guest finished '%s':%n%s", name, transcript)
                .isTrue();
        return section.group();
    }
}
