package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongSupplier;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.LongMailbox;
import org.jmca.shmem.Op;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** Small operations make no garbage, also where a number is too large for the JDK's cache of boxes. */
@Test(timeOut = 120_000)
public class GarbageTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final LongSupplier THIS_THREAD = THREADS::getCurrentThreadAllocatedBytes;
    private static final LongSupplier ALL_THREADS = THREADS::getTotalThreadAllocatedBytes;
    private static final int STEPS = 200;
    private static final int BATCHES = 10;
    private static final long COMPILING_NANOS = 20_000_000_000L;

    public void aTeamGoesOnWithoutGarbageWhileAnotherPeWaitsToClose() {
        List<Long> bytes = TestJob.of(3).call(shmem -> {
            Team pair = shmem.world().split(shmem.myPe() / 2, 0);
            if (shmem.myPe() == 2) {
                return 0L;
            }
            assertThatThrownBy(() -> shmem.receive(2)).hasMessageContaining("PE 2 has called close()");
            return leastGarbage(THIS_THREAD, () -> {
                pair.sync();
                pair.allReduce(1L, Op.SUM);
            });
        });
        assertThat(bytes).containsOnly(0L);
    }

    @Test(groups = "system", timeOut = 120_000)
    public void atomicsByMessageMakeNoGarbageAmongHighPeNumbers() {
        List<Long> bytes = TestJob.of(130)
                .hosts(pe -> pe / 129)
                .set("btl", "sm,tcp")
                .call(shmem -> {
                    LongArray cells = shmem.allocateLongs(1);
                    long least = shmem.myPe() != 128
                            ? 0
                            : garbageOnceCompiled(THIS_THREAD, () -> {
                                cells.on(129).xor(0, 1);
                                cells.on(129).put(0, cells.on(129).getAndAdd(0, 1));
                                shmem.quiet();
                            });
                    shmem.barrier();
                    return least;
                });
        assertThat(bytes).containsOnly(0L);
    }

    public void putsAndGetsOfJavaArraysMakeNoGarbage() {
        List<Long> bytes = TestJob.of(3).hosts(2).set("btl", "sm,tcp").call(shmem -> {
            LongArray cells = shmem.allocateLongs(1024);
            Span<long[]> span = Span.of(new long[512]);
            long least = shmem.myPe() != 0
                    ? 0
                    : garbageOnceCompiled(THIS_THREAD, () -> {
                        for (int pe = 1; pe <= 2; pe++) {
                            cells.on(pe).put(0, span);
                            cells.on(pe).putStrided(0, 2, span);
                            cells.on(pe).get(0, span);
                        }
                    });
            shmem.barrier();
            return least;
        });
        assertThat(bytes).containsOnly(0L);
    }

    public void stridedTransfersWithinAPesOwnCopyMakeNoGarbage() {
        List<Long> bytes = TestJob.of(1).call(shmem -> {
            LongArray cells = shmem.allocateLongs(64);
            Span<long[]> packed = cells.slice(8, 16);
            return leastGarbage(THIS_THREAD, () -> {
                cells.on(0).putStrided(0, 3, packed);
                cells.on(0).getStrided(0, 3, packed);
            });
        });
        assertThat(bytes).containsOnly(0L);
    }

    /** A receive's Status is left to the JIT to remove. */
    public void aSendMakesNoGarbageAndAReceiveAtMostItsStatus() {
        List<Long> bytes = TestJob.of(2).call(shmem -> {
            Span<float[]> span = Span.of(new float[4096]);
            return leastGarbage(THIS_THREAD, () -> {
                if (shmem.myPe() == 0) {
                    shmem.world().send(1, 0, span);
                } else {
                    shmem.world().receive(0, 0, span);
                }
                shmem.world().sync();
            });
        });
        assertThat(bytes.get(0)).isZero();
        assertThat(bytes.get(1)).isLessThanOrEqualTo(32L * STEPS);
    }

    /** PE 1 is the relay between PE 0 and PE 3. Each step fills a batch for each member. */
    public void longMailboxesMakeNoGarbageForABatchOnAnyPe() {
        List<Long> bytes = TestJob.of(4)
                .hosts(2)
                .set("btl", "sm,tcp")
                .set("mailbox_direct_limit", 1)
                .set("mailbox_batch_size", 1024)
                .call(shmem -> {
                    try (LongMailbox mailbox = shmem.world().longMailbox(1, (_, _, _) -> {})) {
                        long least = shmem.myPe() != 0
                                ? 0
                                : garbageOnceCompiled(ALL_THREADS, () -> {
                                    for (int i = 0; i < 256; i++) {
                                        mailbox.send(i % 4, i);
                                    }
                                });
                        mailbox.finish();
                        return least;
                    }
                });
        assertThat(bytes).containsOnly(0L);
    }

    public void progressThreadsMakeNoGarbageWhileTheyServeASleepingPe() {
        CountDownLatch measured = new CountDownLatch(1);
        List<Long> bytes = TestJob.of(2).set("btl", "tcp").call(shmem -> {
            LongArray cells = shmem.allocateLongs(1);
            if (shmem.myPe() == 1) {
                measured.await();
                return 0L;
            }
            try {
                return garbageOnceCompiled(ALL_THREADS, () -> cells.on(1).get(0));
            } finally {
                measured.countDown();
            }
        });
        assertThat(bytes).containsOnly(0L);
    }

    /** A system call makes garbage until the optimizing compiler has reached it, which may have a long queue. */
    private static long garbageOnceCompiled(LongSupplier allocated, Runnable operation) {
        long deadline = System.nanoTime() + COMPILING_NANOS;
        long least;
        do {
            least = leastGarbage(allocated, operation);
        } while (least > 0 && System.nanoTime() < deadline);
        return least;
    }

    /** The least of several batches, since linking, connecting and timers allocate now and then. */
    private static long leastGarbage(LongSupplier allocated, Runnable operation) {
        long least = Long.MAX_VALUE;
        for (int batch = 0; batch < BATCHES; batch++) {
            long before = allocated.getAsLong();
            for (int step = 0; step < STEPS; step++) {
                operation.run();
            }
            least = Math.min(least, allocated.getAsLong() - before);
        }
        return least;
    }
}
