package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.jmca.component.Component;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.shmem.ByteArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.spml.Route;
import org.jmca.spi.spml.Transfers;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** The steps of {@code free}. The semantic suite has the races, on every transport. */
@Test(timeOut = 60_000)
public class FreeTest {
    private static final int MIB = 1 << 20;

    /** PE 1 joins the collective only once PE 0 is in free, from a thread that its own free may have to let pass. */
    public void aCollectiveThatOneMemberHasEnteredEndsOnAll() {
        CountDownLatch freeing = new CountDownLatch(2);
        TestJob.of(2).run(shmem -> {
            Team team = shmem.world().split(0, shmem.myPe());
            LongArray source = shmem.allocateLongs(1000);
            source.set(999, 21);
            long[] sum = new long[1000];
            FutureTask<CompletableFuture<Void>> start = new FutureTask<>(() -> {
                if (shmem.myPe() == 1) {
                    freeing.await();
                    Thread.sleep(20); // The result is the same either way, but free is then likely to be under way.
                }
                return team.allReduceAsync(Span.of(sum), source, Op.SUM);
            });
            Thread.ofPlatform().start(start);
            if (shmem.myPe() == 0) {
                var _ = start.get();
            }
            freeing.countDown();

            source.free();

            start.get().join();
            assertThat(sum[999]).isEqualTo(42);
        });
    }

    /** The put has passed every check, and goes on only when free has had ample time to return. */
    public void aCallUnderWayEndsBeforeItsArrayIsReused() {
        CountDownLatch underWay = new CountDownLatch(1);
        CountDownLatch reused = new CountDownLatch(1);
        Callable<Void> pause = () -> {
            underWay.countDown();
            var _ = reused.await(200, TimeUnit.MILLISECONDS);
            return null;
        };
        TestJob.of(2).hosts(2).component(() -> new PausingPuts(pause)).run(shmem -> {
            LongArray old = shmem.allocateLongs(1);
            FutureTask<Void> put = new FutureTask<>(() -> old.on(1).put(0, 7), null);
            if (shmem.myPe() == 0) {
                Thread.ofPlatform().start(put);
                underWay.await();
            }

            old.free();
            LongArray fresh = shmem.allocateLongs(1);
            reused.countDown();

            if (shmem.myPe() == 0) {
                put.get();
            }
            shmem.barrier();
            assertThat(fresh.get(0)).isZero();
        });
    }

    public void afterAMismatchBothArraysAreAlive() {
        TestJob.of(2).run(shmem -> {
            LongArray[] arrays = {shmem.allocateLongs(100), shmem.allocateLongs(100)};
            assertThatThrownBy(arrays[shmem.myPe()]::free).isInstanceOf(ShmemException.class);
            for (LongArray array : arrays) {
                array.on(0).add(0, 1);
                shmem.barrier();
                shmem.world().broadcast(array, 0);
                assertThat(array.get(0)).isEqualTo(2);
                array.free();
            }
        });
    }

    public void aRefusalIsThrownOnceAllHaveFreed() {
        TestJob.of(2).hosts(2).fabric(Fabric.ideal()).run(shmem -> {
            LongArray array = shmem.allocateLongs(1);
            if (shmem.myPe() == 0) {
                Lane lane = shmem.module(Ordering.class).orElseThrow().lane(1, "test", _ -> {});
                lane.refused("PE 1 refused a put");
            }

            Throwable thrown = catchThrowable(array::free);

            assertThat(thrown == null ? null : thrown.getMessage())
                    .isEqualTo(shmem.myPe() == 0 ? "PE 1 refused a put" : null);
            assertThatThrownBy(() -> array.get(0)).isInstanceOf(IllegalStateException.class);
            assertThat(shmem.world().allReduce(1, Op.SUM)).isEqualTo(2);
        });
    }

    /** The simulated transport pins its segments, as verbs does. */
    public void aLargeArrayGoesBackWhateverElseLives() {
        TestJob.of(2).hosts(2).fabric(Fabric.ideal().rails()).run(shmem -> {
            Heap heap = shmem.module(Heap.class).orElseThrow();
            ByteArray large = shmem.allocateBytes(5 * MIB);
            int segment = Heap.segmentOf(heap.locate(large.segment()));
            shmem.allocateLongs(1);
            shmem.allocateBytes(2 * MIB);

            large.free();

            assertThat(heap.segment(segment)).isNull();
        });
    }

    public void smallArraysGoBackWhileTheirSegmentLives() {
        TestJob.of(2).run(shmem -> {
            Heap heap = shmem.module(Heap.class).orElseThrow();
            List<ByteArray> arrays = new ArrayList<>();
            int segment;
            do {
                arrays.add(shmem.allocateBytes(MIB));
                segment = Heap.segmentOf(heap.locate(arrays.getLast().segment()));
            } while (heap.segment(segment).byteSize() < 4 * MIB);
            List<ByteArray> later = List.of(shmem.allocateBytes(MIB), shmem.allocateBytes(MIB));
            later.forEach(array -> array.segment().fill((byte) 1));
            long address = heap.segment(segment).address();
            assertThat(residentKibibytes(address)).isGreaterThanOrEqualTo(2048);

            arrays.getLast().free();
            later.getFirst().free();

            assertThat(residentKibibytes(address)).isLessThanOrEqualTo(1024);
            assertThat(later.getLast().get(0)).isOne();
        });
    }

    /** Wraps ikrit, and pauses before each put of one element. */
    private record PausingPuts(Callable<Void> pause) implements Component<Transfers> {
        @Override
        public Framework<Transfers> framework() {
            return Transfers.FRAMEWORK;
        }

        @Override
        public String name() {
            return "pausing";
        }

        @Override
        public int defaultPriority() {
            return 100;
        }

        @Override
        public Transfers init(InitContext<Transfers> context) throws Declined {
            return wrap(Transfers.class, context.wrap("ikrit"));
        }

        private <T> T wrap(Class<T> type, T real) {
            InvocationHandler handler = (_, method, arguments) -> {
                if (method.getName().equals("putValue")) {
                    pause.call();
                }
                Object result = method.invoke(real, arguments);
                return result instanceof Route route ? wrap(Route.class, route) : result;
            };
            return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
        }
    }

    private static long residentKibibytes(long address) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/smaps")).stream()
                .dropWhile(line -> !line.startsWith(Long.toHexString(address) + "-"))
                .filter(line -> line.startsWith("Rss:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }
}
