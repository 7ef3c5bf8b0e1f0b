package org.jmca.mailboxes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.jmca.cli.Jobs;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A deadlock is certain only where a PE's process has no other thread, so this needs real processes. */
public class MailboxDeadlockIT {
    @DataProvider
    Object[] calls() {
        return new Object[] {"send", "finish"};
    }

    @Test(dataProvider = "calls")
    public void aMemberThatWaitsInAnotherTeamsCollectiveIsNamed(String call) {
        assertThat(stalls(call, 2).run().expect(1).out())
                .contains(
                        "PE 0 waits in " + call + "() of mailbox 1 of the team of PEs 0, 1",
                        "PE 1 waits for it in a collective on the world",
                        "every member must call finish() first");
    }

    @Test(groups = "system")
    public void aSendThatAThirdPeWillReleaseIsNoDeadlock() {
        assertThat(stalls("third", 3).run().expect(0).out()).doesNotContain("error");
    }

    @Test(groups = "system")
    public void theReportShowsWhomASendWaitsForAndWhatThatPeWaitsIn() {
        try (Jobs.Running job = stalls("receive", 2).start()) {
            job.awaitOutput(output -> output.contains("mca: note: PE 0 waits in send()"));
            Jobs.command("sh", "-c", "kill -QUIT " + job.handle().pid()).run().expect(0);
            assertThat(job.awaitOutput(output -> output.contains("PE 1:\n    in Shmem.receive")))
                    .contains("PE 0:\n    in LongMailbox.send, waiting for room in mailbox 1 of the team of PEs 0, 1"
                            + " at PE 1, which must call its poll() or finish()")
                    .containsOnlyOnce("mca: note");
            job.handle().destroy();
            job.finish();
        }
    }

    private static Jobs stalls(String scene, int nPes) {
        String run = "exec \"$0\" run -n " + nPes + " -cp \"$@\" 2>&1";
        return Jobs.command("sh", "-c", run, Jobs.script(), Jobs.testClasses(), Stalls.class.getName(), scene)
                .environment(Map.of("MCA_mailbox_report_after", "100ms"));
    }
}
