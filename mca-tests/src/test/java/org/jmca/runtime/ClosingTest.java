package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricLock;
import org.jmca.shmem.Team;
import org.jmca.spi.job.Job;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** How a job ends: by close, abort, exit or an exception, while other threads and PEs are busy. */
@Test(timeOut = 120_000)
public class ClosingTest {
    @DataProvider
    Object[] transports() {
        return new Object[] {"sm", "tcp"};
    }

    @Test(dataProvider = "transports", timeOut = 120_000)
    public void closeWakesThisPesWaitingThreads(String btl) {
        TestJob.of(2).set("btl", btl).run(shmem -> {
            LongArray flag = shmem.allocateLongs(1);
            SymmetricLock lock = shmem.allocateLock();
            if (shmem.myPe() == 1) {
                lock.lock();
            }
            shmem.barrier();
            List<FutureTask<Throwable>> waiters = new ArrayList<>();
            if (shmem.myPe() == 0) {
                waiters.add(inThread(() -> flag.await(0, value -> value != 0)));
                waiters.add(inThread(shmem::receiveAny));
                waiters.add(inThread(lock::lock));
                Thread.sleep(20);
            }

            shmem.close();

            for (FutureTask<Throwable> waiter : waiters) {
                assertThat(waiter.get()).isInstanceOf(IllegalStateException.class);
            }
            assertThatThrownBy(shmem::barrier).isInstanceOf(IllegalStateException.class);
        });
    }

    @Test(dataProvider = "transports", invocationCount = 3, timeOut = 120_000)
    public void closeRacingWithOperationsThrowsInThemAndEndsWell(String btl) {
        TestJob.of(3).set("btl", btl).run(shmem -> {
            LongArray cells = shmem.allocateLongs(1 << 14);
            int peer = (shmem.myPe() + 1) % 3;
            List<Runnable> operations = List.of(
                    () -> cells.on(peer).put(0, 1),
                    () -> cells.on(peer).getAndAdd(1, 1),
                    () -> cells.on(peer).put(8, cells.slice(8192, 8192)),
                    () -> cells.on(peer).get(0, cells.slice(4096, 4096)),
                    () -> cells.on(peer).get(0, Span.of(new long[100])));
            CountDownLatch running = new CountDownLatch(operations.size());
            List<FutureTask<Throwable>> racers = new ArrayList<>();
            for (Runnable operation : operations) {
                racers.add(inThread(() -> {
                    operation.run();
                    running.countDown();
                    while (true) {
                        operation.run();
                        Thread.yield();
                    }
                }));
            }
            running.await();

            shmem.close();

            for (FutureTask<Throwable> racer : racers) {
                assertThat(racer.get()).isInstanceOf(IllegalStateException.class);
            }
        });
    }

    @Test(dataProvider = "transports", timeOut = 120_000)
    public void aPeThatClosesWhileOthersAreInACollectiveIsReportedToAll(String btl) {
        Outcome outcome = TestJob.of(3).set("btl", btl).attempt(shmem -> {
            if (shmem.myPe() != 1) {
                shmem.world().allReduce(1, Op.SUM);
            }
        });

        for (int pe = 0; pe < 3; pe++) {
            assertThat(outcome.thrownBy(pe).orElseThrow())
                    .isInstanceOf(ShmemException.class)
                    .hasMessageContainingAll("allReduce(one long, SUM)", "PE 1 called close()");
        }
    }

    public void soIsOneThatClosedItsTeamFirst() {
        Outcome outcome = TestJob.of(4).attempt(shmem -> {
            try (Team pair = shmem.world().split(shmem.myPe() / 2, 0)) {
                pair.sync();
                if (shmem.myPe() == 3) {
                    pair.syncAsync().join();
                }
            }
        });

        assertThat(outcome.failure().orElseThrow()).hasMessageContainingAll("PEs 2, 3", "PE 2 called close()");
    }

    @Test(dataProvider = "transports", timeOut = 120_000)
    public void abortFailsEveryKindOfWaitOnThePeers(String btl) {
        List<Consumer<Shmem>> waits =
                List.of(Shmem::barrier, Shmem::receiveAny, shmem -> shmem.allocateLongs(1), shmem -> {
                    CompletableFuture<Void> future = shmem.host().syncAsync();
                    throw (RuntimeException) catchThrowable(future::join).getCause();
                });
        for (Consumer<Shmem> wait : waits) {
            List<Throwable> thrown = TestJob.of(3).set("btl", btl).call(shmem -> {
                shmem.barrier();
                if (shmem.myPe() == 2) {
                    Thread.sleep(20);
                    shmem.abort(new CompletionException("out of coffee", null));
                }
                return catchThrowable(() -> wait.accept(shmem));
            });

            assertThat(thrown.subList(0, 2)).allSatisfy(failure -> {
                assertThat(failure).isInstanceOf(PeerFailedException.class).hasMessageContaining("out of coffee");
                assertThat(((PeerFailedException) failure).pe()).isEqualTo(2);
            });
        }
    }

    @Test(dataProvider = "transports", timeOut = 120_000)
    public void aLivePeThatIsGivenUpForDeadIsToldSo(String btl) {
        CountDownLatch told = new CountDownLatch(1);
        List<Throwable> thrown = TestJob.of(4).set("btl", btl).call(shmem -> {
            shmem.barrier();
            if (shmem.myPe() == 0) {
                shmem.module(Job.class).orElseThrow().peerFailed(1, "no route to it");
            }
            Throwable failure = catchThrowable(shmem::receiveAny);
            if (shmem.myPe() == 1) {
                told.countDown();
            }
            told.await();
            return failure;
        });

        assertThat(thrown).allSatisfy(failure -> assertThat(failure).hasMessage("PE 1 failed: no route to it"));
    }

    public void oneCallOfExitEndsTheJobQuietlyWithItsStatus() {
        for (int status : new int[] {0, 7}) {
            Outcome outcome = TestJob.of(4)
                    .hosts(2)
                    .attemptMain(_ -> Shmem.run(shmem -> {
                        if (shmem.myPe() == 3) {
                            shmem.exit(status);
                        }
                        shmem.barrier();
                    }));

            assertThat(outcome.status()).isEqualTo(status);
            assertThat(outcome.reports()).isEmpty();
            assertThat(outcome.leaks()).isEmpty();
        }
    }

    public void runShowsAnExceptionOnce() {
        Outcome outcome = TestJob.of(4)
                .hosts(2)
                .attemptMain(_ -> Shmem.run(shmem -> {
                    if (shmem.myPe() == 1) {
                        throw new ArithmeticException("no such sum");
                    }
                    shmem.barrier();
                }));

        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.reports())
                .filteredOn(text -> text.contains("no such sum"))
                .hasSize(1);
    }

    private static FutureTask<Throwable> inThread(Runnable code) {
        FutureTask<Throwable> task = new FutureTask<>(() -> catchThrowable(code::run));
        Thread.ofPlatform().start(task);
        return task;
    }
}
