package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.jmca.shmem.ByteArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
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

    private static long residentKibibytes(long address) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/smaps")).stream()
                .dropWhile(line -> !line.startsWith(Long.toHexString(address) + "-"))
                .filter(line -> line.startsWith("Rss:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }
}
