package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jmca.core.os.Threads;
import org.testng.annotations.Test;

@Test(singleThreaded = true, timeOut = 60_000)
public class BlockersTest extends WaitingProgram {
    private static final Duration LONG = Duration.ofMinutes(1);

    public void timedWaitsWithNoBlockerAreToldFromSleep() throws Exception {
        Thread tester = Thread.currentThread();
        for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            assertThat(seemsBlocked(kind, () -> tester.join(LONG))).isTrue();
            assertThat(seemsBlocked(kind, () -> ForkJoinTask.adapt(() -> {}).get(1, TimeUnit.MINUTES)))
                    .isTrue();
            assertThat(seemsBlocked(kind, () -> new PipedInputStream(new PipedOutputStream()).read()))
                    .isFalse();
            assertThat(seemsBlocked(kind, () -> Thread.sleep(LONG))).isFalse();
            assertThat(seemsBlocked(kind, () -> LockSupport.parkNanos(LONG.toNanos())))
                    .isFalse();
        }
    }

    public void aVirtualThreadThatGoesFromATimedWaitToSleepIsSoonSeenToSleep() throws Exception {
        var release = new CountDownLatch(1);
        Thread awaited = Thread.ofPlatform().start(new FutureTask<>(() -> release.await(1, TimeUnit.MINUTES)));
        var joined = new CountDownLatch(1);
        run(Thread.ofVirtual(), () -> {
            awaited.join(LONG);
            joined.countDown();
            Thread.sleep(LONG);
        });
        var _ = tally.callOf(thread);
        Blockers blockers = new Blockers(thread, tally.lookout);
        Threads.waitUntil(() -> blockers.current() != null, PATIENCE);
        assertThat(blockers.current()).isNotNull();

        release.countDown();
        joined.await();
        Threads.waitUntil(() -> thread.getState() == Thread.State.TIMED_WAITING, PATIENCE);
        pause(PAUSE_NANOS);

        assertThat(blockers.current()).isNull();
        thread.interrupt();
    }

    public void aThreadThatHasItsBlockerAndYetRunsIsNotBlocked() {
        LockSupport.setCurrentBlocker(this);
        try {
            assertThat(new Blockers(Thread.currentThread(), tally.lookout).current())
                    .isNull();
        } finally {
            LockSupport.setCurrentBlocker(null);
        }
    }

    public void aLatchTellsWhetherItWasOpened() throws Exception {
        var latch = new CountDownLatch(10);
        run(Thread.ofPlatform(), latch::await);
        Threads.waitUntil(() -> LockSupport.getBlocker(thread) != null, PATIENCE);
        Object blocker = LockSupport.getBlocker(thread);

        while (latch.getCount() > 0) {
            assertThat(Blockers.isOpenLatch(blocker)).isFalse();
            latch.countDown();
        }

        assertThat(Blockers.isOpenLatch(blocker)).isTrue();
        program.get();
    }

    public void aCallbackEndsAVirtualThreadsWaitOnAQueueBeforeThatThreadRuns() throws Exception {
        var queue = new LinkedBlockingQueue<String>();
        Receive reply = new Receive(2);
        run(Thread.ofVirtual(), () -> {
            var _ = reply.start().thenAccept(queue::add);
            queue.take();
        });
        Threads.waitUntil(() -> thread.getState() == Thread.State.WAITING, PATIENCE);
        noteLook(true);
        assertThat(tally.callOf(thread).currentWait()).isNotNull();

        withAllCarriersBusy(reply::arrive);

        assertThat(tally.callOf(thread).currentWait()).isNull();
        program.get();
    }

    private boolean seemsBlocked(Thread.Builder kind, Program code) throws InterruptedException {
        run(kind, code);
        Threads.waitUntil(() -> thread.getState() == Thread.State.TIMED_WAITING, PATIENCE);
        Object blocker = new Blockers(thread, tally.lookout).current();
        thread.interrupt();
        thread.join();
        return blocker != null;
    }

    private static void withAllCarriersBusy(Runnable action) {
        int carriers = Runtime.getRuntime().availableProcessors();
        var spinning = new AtomicInteger();
        var done = new AtomicBoolean();
        for (int i = 0; i < carriers; i++) {
            Thread.startVirtualThread(() -> {
                spinning.incrementAndGet();
                while (!done.get()) {
                    Thread.onSpinWait();
                }
            });
        }
        try {
            Threads.waitUntil(() -> spinning.get() == carriers, PATIENCE);
            action.run();
        } finally {
            done.set(true);
        }
    }
}
