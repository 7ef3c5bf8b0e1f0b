package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jmca.spi.btl.Transport;
import org.jmca.support.Wrapper;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** An idle job sleeps. This counts its polls; dev/bench/goals measures its CPU time. */
public class IdleTest {
    private static final Duration WINDOW = Duration.ofMillis(100);

    /** A thread that spins polls a thousand times per millisecond, and one that rests less than once. */
    private static final long MOST_POLLS_PER_MILLI = 10;

    @DataProvider
    Object[] transports() {
        return new Object[] {"sm", "tcp"};
    }

    /** PE 0 is outside JMCA, so its progress thread serves it. PE 1 waits in a barrier. */
    @Test(dataProvider = "transports", timeOut = 120_000)
    public void waitersAndProgressThreadsComeToRest(String btl) {
        AtomicLong polls = new AtomicLong();
        TestJob.of(2)
                .set("btl", "wrapper," + btl)
                .set("btl_wrapper_priority", 1000)
                .component(() -> Wrapper.flawed(Transport.FRAMEWORK, btl, "poll", (_, real) -> {
                    polls.incrementAndGet();
                    return real.call();
                }))
                .run(shmem -> {
                    shmem.barrier();
                    if (shmem.myPe() == 0) {
                        assertThat(polls).hasPositiveValue();
                        // A waiter spins before it parks, and a busy machine can put that off. It cannot add polls.
                        long fewest = Long.MAX_VALUE;
                        for (int window = 0; window < 3; window++) {
                            fewest = Math.min(fewest, pollsPerMilli(polls));
                        }
                        assertThat(fewest).isLessThan(MOST_POLLS_PER_MILLI);
                    }
                    shmem.barrier();
                });
    }

    private static long pollsPerMilli(AtomicLong polls) throws InterruptedException {
        long start = System.nanoTime();
        long before = polls.get();
        Thread.sleep(WINDOW);
        return (polls.get() - before)
                / Duration.ofNanos(System.nanoTime() - start).toMillis();
    }
}
