package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jmca.core.os.Threads;
import org.testng.annotations.Test;

/** The application's threads and heap cannot break a look. */
@Test(singleThreaded = true, timeOut = 60_000)
public class LookoutTest extends WaitingProgram {
    public void aLookRunsNoCodeOfAThreadsOwnClass() throws Exception {
        var latch = new CountDownLatch(1);
        var overridden = new AtomicInteger();
        Thread tester = Thread.currentThread();
        Runnable waiting = new FutureTask<>(() -> {
            var _ = new Receive(1).start();
            return latch.await(1, TimeUnit.MINUTES);
        });
        thread = new Thread(new ThreadGroup(null), waiting) {
            @Override
            public State getState() {
                return counted(super.getState());
            }

            @Override
            public StackTraceElement[] getStackTrace() {
                return counted(super.getStackTrace());
            }

            @Override
            public int hashCode() {
                return counted(0);
            }

            private <T> T counted(T result) {
                overridden.addAndGet(Thread.currentThread().equals(tester) ? 1 : 0);
                return result;
            }
        };
        thread.start();
        Threads.waitUntil(() -> LockSupport.getBlocker(thread) != null, PATIENCE);

        noteLook(true);
        PlatformThreads platform = new PlatformThreads();
        assertThat(platform.ofApplication()).anyMatch(thread::equals);
        var _ = platform.computes(thread);
        var _ = platform.anyIsWaking(List.of(thread));

        assertThat(overridden).hasValue(0);
        latch.countDown();
        thread.join();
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
        Workers.Overlap overlap = guarded(tally, () -> {
            run(Thread.ofPlatform(), () -> profiler.begin(Activity.QUIET).close());
            Threads.waitUntil(() -> tally.callOf(thread).ending, PATIENCE);
            return workers.takeCensus().overlap();
        });
        program.get();

        assertThat(overlap).isEqualTo(Workers.Overlap.UNKNOWN);
    }
}
