package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.core.os.Threads;
import org.testng.annotations.Test;

/** The application's threads and heap cannot break a look. */
@Test(singleThreaded = true, timeOut = 60_000)
public class LookoutTest extends WaitingProgram {
    public void aLookRunsNoCodeOfAThreadsOwnClass() throws Exception {
        var latch = new CountDownLatch(1);
        var overridden = new AtomicInteger();
        Thread tester = Thread.currentThread();
        Thread odd = new Thread(new ThreadGroup(null), "odd") {
            @Override
            public void run() {
                var _ = new Receive(1).start();
                Threads.waitUntil(() -> latch.getCount() == 0, PATIENCE);
            }

            @Override
            public State getState() {
                overridden.addAndGet(Thread.currentThread().equals(tester) ? 1 : 0);
                return super.getState();
            }
        };
        odd.start();
        Threads.waitUntil(() -> guarded(tally, tally.waiters::watchesAny), PATIENCE);

        tick();
        assertThat(new PlatformThreads().ofApplication()).contains(odd);

        assertThat(overridden).hasValue(0);
        latch.countDown();
        odd.join();
    }

    public void aCallWhoseEndFindsTheHeapFullCompletesAndIsNoLongerPending() {
        Receive receive = new Receive(1) {
            @Override
            public boolean hasDependents() {
                throw new OutOfMemoryError("planted");
            }
        };

        receive.start().arrive();

        assertThat(receive.isDone()).isTrue();
        assertThat(tally.waiterOf(Thread.currentThread()).pending).isEmpty();
    }

    public void aThreadThatOnlyAddsItsCallToTheTotalsIsNotWaiting() throws Exception {
        Workers workers = new Workers(tally, new PlatformThreads());
        Call own = tally.begin(Activity.LOCK);
        Workers.Overlap overlap = guarded(tally, () -> {
            run(Thread.ofPlatform(), () -> profiler.begin(Activity.QUIET).close());
            Threads.waitUntil(() -> tally.callOf(thread).ending, PATIENCE);
            return workers.overlap();
        });
        own.close();
        program.get();

        assertThat(overlap).isEqualTo(Workers.Overlap.COMPUTING_BESIDE_WAITING);
    }
}
