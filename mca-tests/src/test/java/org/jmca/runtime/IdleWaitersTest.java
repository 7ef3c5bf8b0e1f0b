package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Traffic that does not concern a parked thread does not wake it. */
@Test(timeOut = 120_000)
public class IdleWaitersTest {
    private static final int WAITERS = 20;
    private static final int ROUND_TRIPS = 200;

    @DataProvider
    Object[] transports() {
        return new Object[] {"sm", "tcp"};
    }

    @Test(dataProvider = "transports", timeOut = 120_000)
    public void awaitTestsItsConditionWhenTheElementChanges(String btl) {
        TestJob.of(2).set("btl", btl).run(shmem -> {
            LongArray flags = shmem.allocateLongs(WAITERS);
            AtomicInteger tests = new AtomicInteger();
            List<Parked<Long>> waiters = new ArrayList<>();
            for (int i = 0; i < WAITERS; i++) {
                int own = i;
                waiters.add(Parked.start(() -> flags.await(own, value -> tests.incrementAndGet() > 0 && value == 7)));
            }
            for (Parked<Long> waiter : waiters) {
                waiter.in("await");
            }
            long start = System.nanoTime();
            tests.set(0);
            pingPong(shmem);
            assertThat(tests.get()).isLessThanOrEqualTo(WAITERS * timerWakeUpsSince(start));

            shmem.barrier();
            for (int i = 0; i < WAITERS; i++) {
                flags.on(1 - shmem.myPe()).put(i, 7);
            }
            for (Parked<Long> waiter : waiters) {
                assertThat(waiter.get()).isEqualTo(7);
            }
        });
    }

    @Test(dataProvider = "transports", timeOut = 120_000)
    public void receiversSleepThroughOtherMessagesAndEachGetsOne(String btl) {
        TestJob.of(2).set("btl", btl).run(shmem -> {
            int me = shmem.myPe();
            List<Parked<Byte>> receivers = new ArrayList<>();
            for (int i = 0; i < WAITERS; i++) {
                receivers.add(onPlatformThread(() -> shmem.receive(me).payload()[0]));
            }
            assertAsleepDuring(receivers, "receive", () -> pingPong(shmem));
            for (int i = 0; i < WAITERS; i++) {
                shmem.send(me, new byte[] {(byte) i});
            }
            List<Byte> received = new ArrayList<>();
            for (Parked<Byte> receiver : receivers) {
                received.add(receiver.get());
            }
            assertThat(received).doesNotHaveDuplicates();
        });
    }

    public void aParkedAwaitSeesALocalStoreOtherStateAndAFree() {
        TestJob.of(1).run(shmem -> {
            LongArray flags = shmem.allocateLongs(2);
            AtomicBoolean stop = new AtomicBoolean();
            var stopped = Parked.start(() -> flags.await(1, _ -> stop.get())).in("await");
            stop.set(true);
            var stored = Parked.start(() -> flags.await(0, value -> value == 3)).in("await");
            flags.set(0, 3);
            assertThat(stored.get()).isEqualTo(3);
            assertThat(stopped.get()).isZero();

            var freed = Parked.start(() -> flags.await(0, value -> value == 4)).in("await");
            flags.free();
            assertThatThrownBy(freed::get).hasCauseInstanceOf(IllegalStateException.class);
        });
    }

    private static <T> Parked<T> onPlatformThread(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        return new Parked<>(Thread.ofPlatform().daemon().start(task), task);
    }

    private static void assertAsleepDuring(List<? extends Parked<?>> waiters, String method, Runnable traffic)
            throws InterruptedException {
        for (Parked<?> waiter : waiters) {
            waiter.in(method);
        }
        long start = System.nanoTime();
        long before = parks(waiters);
        traffic.run();
        assertThat(parks(waiters) - before).isLessThanOrEqualTo((long) waiters.size() * timerWakeUpsSince(start));
    }

    private static long parks(List<? extends Parked<?>> waiters) {
        return waiters.stream()
                .map(waiter -> ManagementFactory.getThreadMXBean()
                        .getThreadInfo(waiter.thread().threadId()))
                .mapToLong(info -> info.getWaitedCount())
                .sum();
    }

    /** A parked thread looks at other state, such as a peer's close, twice a second at most. */
    private static int timerWakeUpsSince(long start) {
        return 2 + (int) ((System.nanoTime() - start) / 500_000_000);
    }

    /** It lasts long enough that a waiter with a short timer of its own would show. */
    private static void pingPong(Shmem shmem) {
        int peer = 1 - shmem.myPe();
        for (int i = 0; i < ROUND_TRIPS; i++) {
            shmem.send(peer, new byte[1]);
            var _ = shmem.receive(peer);
            LockSupport.parkNanos(100_000);
        }
    }
}
