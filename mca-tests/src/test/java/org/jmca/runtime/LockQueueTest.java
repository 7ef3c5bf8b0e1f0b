package org.jmca.runtime;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.SymmetricLock;
import org.jmca.spi.spml.Transfers;
import org.jmca.support.Wrapper;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

@Test(timeOut = 120_000)
public class LockQueueTest {
    private static final String QUEUED = "QueueLock.awaitTurn";

    @DataProvider
    Object[] jobs() {
        return new Object[] {
            TestJob.of(3),
            TestJob.of(3).set("btl", "tcp"),
            TestJob.of(3).hosts(3).fabric(Fabric.seeded(5))
        };
    }

    public void everyKindOfWaiterKeepsItsTurnHoweverManyThereAre() {
        int count = 100;
        AtomicLong tickets = new AtomicLong();
        TestJob.of(2).run(shmem -> {
            SymmetricLock lock = shmem.allocateLock();
            if (shmem.myPe() == 0) {
                assertThat(lock.tryLock()).isTrue();
            }
            shmem.barrier();
            List<Parked<Long>> waiters = new ArrayList<>();
            for (int i = 0; shmem.myPe() == 1 && i < count; i++) {
                int kind = i % 3;
                waiters.add(Parked.start(() -> drawTicket(lock, kind, tickets)).in(QUEUED));
            }
            shmem.barrier();
            if (shmem.myPe() == 0) {
                lock.unlock();
            }
            for (int i = 0; i < waiters.size(); i++) {
                assertThat(waiters.get(i).get()).isEqualTo(i);
            }
        });
        assertThat(tickets).hasValue(count);
    }

    @Test(dataProvider = "jobs", timeOut = 120_000)
    public void theLockIsFreeAfterUnlockIfAllWaitersHaveGivenUp(TestJob job) {
        job.run(shmem -> {
            SymmetricLock lock = shmem.allocateLock();
            if (shmem.myPe() == 0) {
                assertThat(lock.tryLock()).isTrue();
            }
            shmem.barrier();
            var interrupted =
                    Parked.start(() -> drawTicket(lock, 1, new AtomicLong())).in(QUEUED);
            assertThat(Parked.start(() -> lock.tryLock(3, MILLISECONDS)).get()).isFalse();
            interrupted.thread().interrupt();
            assertThatThrownBy(interrupted::get).hasCauseInstanceOf(InterruptedException.class);
            shmem.barrier();
            if (shmem.myPe() == 0) {
                lock.unlock();
            }
            shmem.barrier();
            if (shmem.myPe() == 2) {
                assertThat(lock.tryLock()).isTrue();
                lock.unlock();
            }
        });
    }

    @Test(dataProvider = "jobs", timeOut = 120_000)
    public void waitersThatGiveUpAtAnyMomentLeaveItExclusive(TestJob job) {
        job.run(shmem -> {
            SymmetricLock lock = shmem.allocateLock();
            LongArray counter = shmem.allocateLongs(1);
            List<Parked<Long>> threads = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                var random = new SplittableRandom(10L * shmem.myPe() + i);
                threads.add(Parked.start(() -> contend(lock, counter.on(0), random)));
            }
            long increments = 0;
            for (Parked<Long> thread : threads) {
                increments += thread.get();
            }
            long total = shmem.world().allReduce(increments, Op.SUM);
            assertThat(counter.on(0).get(0)).isPositive().isEqualTo(total);
            if (shmem.myPe() == 1) {
                assertThat(lock.tryLock()).isTrue();
                lock.unlock();
            }
        });
    }

    public void unlockReleasesTheLockThoughItsQuietThrows() {
        AtomicBoolean refuse = new AtomicBoolean();
        TestJob.of(1)
                .set("spml_wrapper_priority", 1000)
                .component(() -> Wrapper.flawed(Transfers.FRAMEWORK, "ikrit", "quiet", (_, real) -> {
                    if (refuse.getAndSet(false)) {
                        throw new ShmemException("a put was refused");
                    }
                    return real.call();
                }))
                .run(shmem -> {
                    SymmetricLock lock = shmem.allocateLock();
                    assertThat(lock.tryLock()).isTrue();
                    refuse.set(true);
                    assertThatThrownBy(lock::unlock).hasMessageContaining("a put was refused");
                    assertThat(lock.tryLock()).isTrue();
                    lock.unlock();
                });
    }

    /** PE 1 gives up and closes at once, which is no mistake. PE 0 holds the lock for longer than the grace time. */
    @Test(groups = "system", timeOut = 120_000)
    public void aPeThatGaveUpMayClose() {
        behindAnAbandonedPlace(true).orThrow();
    }

    @Test(groups = "system", timeOut = 120_000)
    public void aHolderThatClosesIsNamedAcrossAnAbandonedPlace() {
        assertThat(behindAnAbandonedPlace(false).thrownBy(2).orElseThrow())
                .hasMessageContaining("PE 0 called close() while it held or awaited the lock");
    }

    private static Outcome behindAnAbandonedPlace(boolean unlocks) {
        return TestJob.of(3).attempt(shmem -> {
            SymmetricLock lock = shmem.allocateLock();
            assertThat(shmem.myPe() != 0 || lock.tryLock()).isTrue();
            shmem.barrier();
            assertThat(shmem.myPe() == 1 && lock.tryLock(1, MILLISECONDS)).isFalse();
            shmem.barrier();
            if (shmem.myPe() == 2) {
                var _ = drawTicket(lock, 0, new AtomicLong());
            } else if (shmem.myPe() == 0 && unlocks) {
                Thread.sleep(3500);
                lock.unlock();
            }
        });
    }

    private static long drawTicket(SymmetricLock lock, int kind, AtomicLong tickets) throws InterruptedException {
        switch (kind) {
            case 0 -> lock.lock();
            case 1 -> lock.lockInterruptibly();
            default -> assertThat(lock.tryLock(1, DAYS)).isTrue();
        }
        long ticket = tickets.getAndIncrement();
        lock.unlock();
        return ticket;
    }

    private static long contend(SymmetricLock lock, RemoteLongs counter, SplittableRandom random)
            throws InterruptedException {
        long increments = 0;
        for (int round = 0; round < Integer.getInteger("lock.rounds", 30); round++) {
            if (random.nextInt(6) == 0) {
                lock.lock();
            } else if (!lock.tryLock(random.nextInt(1 << random.nextInt(12)), MICROSECONDS)) {
                continue;
            }
            long value = counter.get(0);
            LockSupport.parkNanos(random.nextInt(2) * 1000L);
            counter.put(0, value + 1);
            lock.unlock();
            increments++;
        }
        return increments;
    }
}
