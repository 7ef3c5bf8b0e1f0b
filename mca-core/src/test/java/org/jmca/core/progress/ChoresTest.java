package org.jmca.core.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.job.Progress;
import org.testng.annotations.Test;

@Test(timeOut = 30_000)
public class ChoresTest {
    private static final int TURNS = 300;

    public void aWaitingThreadDoesChores() {
        assertThat(choresDuringAWait(false)).isPositive();
    }

    public void nobodyDoesChoresWhenPesOutnumberCores() {
        assertThat(choresDuringAWait(true)).isZero();
    }

    public void aVirtualThreadDoesNoChores() throws Exception {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            assertThat(threads.submit(() -> choresDuringAWait(false)).get()).isZero();
        }
    }

    private static int choresDuringAWait(boolean crowded) {
        var progress = new ProgressEngine(new JobState(0, 1, new byte[0], null), crowded);
        AtomicInteger chores = new AtomicInteger();
        progress.addChore(() -> false);
        progress.addChore(() -> chores.incrementAndGet() > 0);
        long wait = Progress.START;
        for (int turn = 0; turn < TURNS; turn++) {
            wait = progress.idle(wait, "the test's end");
        }
        return chores.get();
    }
}
