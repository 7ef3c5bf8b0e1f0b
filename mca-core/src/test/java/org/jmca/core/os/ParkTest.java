package org.jmca.core.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import org.testng.annotations.Test;

public class ParkTest {
    private static final long PAUSE_NANOS = 2_000_000;
    private static final int PAUSES = 10;

    /** A virtual thread that only seemed to park would keep its carrier from the thread that it waits for. */
    @Test(timeOut = 30_000)
    public void anInterruptedThreadSleepsAndKeepsItsFlag() throws Exception {
        for (Thread.Builder kind : new Thread.Builder[] {Thread.ofPlatform(), Thread.ofVirtual()}) {
            FutureTask<Long> slept = new FutureTask<>(() -> {
                Thread.currentThread().interrupt();
                long start = System.nanoTime();
                for (int i = 0; i < PAUSES; i++) {
                    Threads.park(PAUSE_NANOS);
                }
                assertThat(Thread.interrupted()).isTrue();
                return System.nanoTime() - start;
            });
            kind.start(slept);
            assertThat(slept.get()).isGreaterThan(PAUSES * PAUSE_NANOS / 2);
        }
    }
}
