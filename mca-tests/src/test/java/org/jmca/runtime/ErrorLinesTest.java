package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.jmca.shmem.Op;
import org.jmca.shmem.Program;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** What {@code Shmem.run} prints for an error of JMCA's own includes the application's line. */
@Test(timeOut = 90_000)
public class ErrorLinesTest {
    public void aDestinationThatIsTooShort() {
        assertThat(reportsOf(shmem -> shmem.world().concat(Span.of(new long[1]), Span.of(new long[1]))))
                .contains("pass a longer one\n    PE ", " was in Team.concat\n", "(ErrorLinesTest.java:");
    }

    public void aMismatchShowsEachMembersCall() {
        assertThat(reportsOf(shmem -> {
                    if (shmem.myPe() == 0) {
                        shmem.barrier();
                    } else {
                        shmem.world().allReduce(1, Op.SUM);
                    }
                }))
                .contains("PE 0 was in Shmem.barrier", "PE 1 was in Team.allReduce");
    }

    public void aFailureThatAFutureCarries() {
        assertThat(reportsOf(shmem -> {
                    if (shmem.myPe() == 1) {
                        shmem.world().syncAsync().join();
                    }
                }))
                .containsPattern("called close\\(\\).*\n    PE 1 was.*\n.*\\(ErrorLinesTest.java:");
    }

    private static String reportsOf(Program program) {
        return String.join(
                "\n", TestJob.of(2).attemptMain(_ -> Shmem.run(program)).reports());
    }
}
