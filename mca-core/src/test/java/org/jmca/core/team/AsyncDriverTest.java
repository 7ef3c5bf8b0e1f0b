package org.jmca.core.team;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.progress.ProgressEngine;
import org.testng.annotations.Test;

@Test(timeOut = 30_000)
public class AsyncDriverTest {
    public void aRefusedThreadFailsTheJobNamesTheLimitsAndLeavesNoFutureIncomplete() {
        JobState job = new JobState(0, 1, new byte[0], null);
        var driver = new AsyncDriver(new ProgressEngine(job, false), Executors.newCachedThreadPool(_ -> {
            throw new OutOfMemoryError("unable to create native thread: possibly out of memory");
        }));
        AtomicBoolean completed = new AtomicBoolean();
        driver.execute(() -> completed.set(true));
        driver.close();
        assertThat(completed).isTrue();
        assertThat(job.ending().message()).contains("jmca-async", "ulimit -u", "pids.max", "kernel.threads-max");
    }
}
