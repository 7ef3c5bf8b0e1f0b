package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemContext;
import org.jmca.shmem.Span;
import org.jmca.spi.job.Progress;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** PE 0 uses contexts over TCP while PE 1 is paused, and so answers nothing. */
@Test(timeOut = 90_000)
public class ContextsTest {
    /** More than a request pool holds. */
    private static final int MANY = 1500;

    private static final Span<long[]> ZERO = Span.of(new long[1]);

    private interface Scenario {
        void run(Shmem shmem, LongArray cells, Runnable resume) throws Exception;
    }

    @DataProvider
    Object[] fetches() {
        return List.<BiConsumer<RemoteLongs, Span<long[]>>>of(
                        (remote, to) -> remote.getAsync(0, to),
                        (remote, to) -> remote.getAndAccumulateAsync(0, ZERO, Op.SUM, to))
                .toArray();
    }

    @Test(dataProvider = "fetches", timeOut = 90_000)
    public void aContextThatHasUsedUpThePoolHoldsUpNoOther(BiConsumer<RemoteLongs, Span<long[]>> fetch) {
        withPeOnePaused((shmem, cells, resume) -> {
            Parked<long[]> stuck =
                    Parked.start(() -> fetchMany(shmem, cells, 1, fetch)).in("RequestPool.take");

            assertThat(fetchMany(shmem, cells, 2, fetch)).containsOnly(102);
            cells.on(2).add(1, 1);
            shmem.quiet(2);
            assertThat(cells.on(2).get(1)).isEqualTo(1);

            assertThat(stuck.task()).isNotDone();
            resume.run();
            assertThat(stuck.get()).containsOnly(101);
        });
    }

    public void closeWaitsForACallUnderWayAndRefusesLaterOnes() {
        withPeOnePaused((shmem, cells, resume) -> {
            ShmemContext context = shmem.newContext();
            RemoteLongs remote = cells.on(1, context);
            Parked<Long> call = Parked.start(() -> remote.getAndAdd(0, 1)).in("getAndAdd");
            Parked<Boolean> closing = Parked.start(() -> {
                        context.close();
                        return true;
                    })
                    .in("ShmemContext.close");

            assertThatThrownBy(() -> remote.add(0, 1)).hasMessage("this context is closed");
            assertThat(closing.task()).isNotDone();
            resume.run();
            assertThat(closing.get()).isTrue();
            assertThat(call.get()).isEqualTo(101);
            assertThat(cells.on(1).getAtomic(0)).isEqualTo(102);
        });
    }

    public void freeCompletesAContextAndEndsItsRemotes() {
        TestJob.of(2).set("btl", "tcp").run(shmem -> {
            LongArray cells = shmem.allocateLongs(1);
            cells.set(0, 5);
            shmem.barrier();
            long[] fetched = new long[1];
            ShmemContext context = shmem.newContext();
            RemoteLongs remote = cells.on(1 - shmem.myPe(), context);
            remote.getAsync(0, Span.of(fetched));
            cells.free();

            assertThat(fetched).containsOnly(5);
            assertThatThrownBy(() -> remote.get(0)).hasMessageContaining("freed");
            shmem.close();
            context.close();
        });
    }

    private static long[] fetchMany(Shmem shmem, LongArray cells, int pe, BiConsumer<RemoteLongs, Span<long[]>> fetch) {
        Span<long[]> fetched = Span.of(new long[MANY]);
        try (ShmemContext context = shmem.newContext()) {
            LongStream.range(0, MANY).forEach(i -> fetch.accept(cells.on(pe, context), fetched.slice(i, 1)));
        }
        return fetched.toArray();
    }

    private static void withPeOnePaused(Scenario scenario) {
        CompletableFuture<Boolean> paused = new CompletableFuture<>();
        CompletableFuture<Boolean> resumed = new CompletableFuture<>();
        TestJob.of(3).set("btl", "tcp").run(shmem -> {
            LongArray cells = shmem.allocateLongs(2);
            cells.set(0, 100 + shmem.myPe());
            shmem.barrier();
            if (shmem.myPe() == 1) {
                pause(shmem, paused, resumed);
            } else if (shmem.myPe() == 0) {
                paused.join();
                try {
                    scenario.run(shmem, cells, () -> resumed.complete(true));
                } finally {
                    resumed.complete(true);
                }
            }
        });
    }

    /** While a thread is in progress context, no other of its PE can take a message. */
    private static void pause(Shmem shmem, CompletableFuture<Boolean> paused, CompletableFuture<Boolean> resumed) {
        ((ProgressEngine) shmem.module(Progress.class).orElseThrow()).poller().exclusively(() -> {
            paused.complete(true);
            return resumed.join();
        });
    }
}
