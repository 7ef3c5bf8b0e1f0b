package org.jmca.core.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.component.SetupException;
import org.testng.annotations.Test;

@Test(timeOut = 30_000)
public class ThreadsTest {
    /** No address space holds this stack, and the JVM reports that as it reports a limit on threads. */
    public void aThreadThatTheSystemRefusesNamesTheLimits() {
        Thread huge = new Thread(null, () -> {}, "huge", 1L << 60);
        assertThatThrownBy(() -> Threads.start(huge))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("huge", "ulimit -u", "pids.max", "kernel.threads-max");
    }

    public void aFullHeapIsNotBlamedOnThoseLimits() {
        assertThatThrownBy(() -> Threads.execute(
                        _ -> {
                            throw new OutOfMemoryError("Java heap space");
                        },
                        "pooled",
                        () -> {}))
                .hasMessageContainingAll("pooled", "-Xmx")
                .hasMessageNotContaining("ulimit");
    }

    public void aThreadsBodyOutlivesAFullHeap() {
        AtomicInteger attempts = new AtomicInteger();
        Threads.retryWhileHeapIsFull(() -> {
            if (attempts.incrementAndGet() < 3) {
                throw new OutOfMemoryError("Java heap space");
            }
        });
        assertThat(attempts).hasValue(3);
    }
}
