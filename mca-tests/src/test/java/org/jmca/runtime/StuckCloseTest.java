package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** PEs that wait in close while others wait for them, as after an exception in a try-with-resources block. */
@Test(timeOut = 90_000)
public class StuckCloseTest {
    public void oneNoteSaysWhoClosesAndWhatTheOthersWaitFor() {
        CompletableFuture<String> note = new CompletableFuture<>();
        Outcome outcome = TestJob.of(5)
                .hosts(2)
                .set("close_report_after", "40ms")
                .onReport(note::complete)
                .attempt(shmem -> {
                    LongArray flag = shmem.allocateLongs(1);
                    if (shmem.myPe() != 1 && shmem.myPe() != 4) {
                        var _ = note.thenRunAsync(() -> flag.on(shmem.myPe()).put(0, 1), Thread::startVirtualThread);
                        flag.await(0, value -> value != 0);
                    }
                });

        outcome.orThrow();
        assertThat(outcome.reports())
                .singleElement()
                .asString()
                .startsWith("mca: note: PE 1 waits in close()")
                .contains(
                        "PEs 2-3: in LongArray.await", "PE 4: in close()", "PE 0: in", "StuckCloseTest.java:", "abort");
    }

    public void aPeThatOnlyTakesLongerIsNoReasonForOne() {
        Outcome outcome = TestJob.of(3).set("close_report_after", "10ms").attempt(this::oneComputesAndOneWaitsForIt);

        outcome.orThrow();
        assertThat(outcome.reports()).isEmpty();
    }

    private void oneComputesAndOneWaitsForIt(Shmem shmem) throws InterruptedException {
        if (shmem.myPe() == 1) {
            Thread.sleep(200);
            shmem.send(2, new byte[0]);
        } else if (shmem.myPe() == 2) {
            shmem.receive(1);
        }
    }
}
