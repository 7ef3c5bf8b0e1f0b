package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.spi.job.Heap;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

@Test(timeOut = 120_000)
public class AllocationTest {
    public void pastTheCapEveryPeGetsTheSameErrorAndTheJobGoesOn() {
        List<String> messages = TestJob.of(3)
                .hosts(2)
                .set("memheap_max_size", "1MiB")
                .call(shmem -> {
                    LongArray half = shmem.allocateLongs(1 << 16);
                    String message = refusal(shmem, (1 << 16) + 1);
                    half.free();
                    assertStillWorks(shmem, 1 << 17);
                    return message;
                });

        assertThat(messages).containsOnly(messages.getFirst());
        assertThat(messages.getFirst()).contains("65537 longs", "512 KiB exist", "memheap_max_size is 1 MiB");
    }

    public void pastTheMachinesMemoryEveryPeGetsTheSameErrorAndTheJobGoesOn() {
        List<String> messages = TestJob.of(3).set("memheap_max_size", "1024TiB").call(shmem -> {
            String message = refusal(shmem, 1L << 46);
            assertStillWorks(shmem, 8);
            return message;
        });

        assertThat(messages).containsOnly(messages.getFirst());
        assertThat(messages.getFirst()).contains("512 TiB", "machine can give", "3 PEs", "memheap_max_size");
    }

    public void aLengthWhoseSizeOverflowsIsRefused() {
        TestJob.of(2).run(shmem -> assertThat(refusal(shmem, Long.MAX_VALUE)).contains("memheap_max_size"));
    }

    public void differentLengthsAndFreesAreShownSideBySide() {
        TestJob.of(2).run(shmem -> {
            assertThat(refusal(shmem, 10 + shmem.myPe())).contains("allocate(10 longs)", "allocate(11 longs)");
            LongArray[] arrays = {shmem.allocateLongs(1), shmem.allocateLongs(1)};
            assertThat(catchThrowable(arrays[shmem.myPe()]::free))
                    .hasMessageContainingAll("allocation number 1", "allocation number 2");
            assertStillWorks(shmem, 8);
        });
    }

    public void tenThousandRoundsDoNotGrowTheHeap() {
        TestJob.of(2).run(shmem -> {
            shmem.allocateLongs(1).free();
            long before = mappedBytes(shmem);
            for (int round = 0; round < 10_000; round++) {
                shmem.allocateLongs(round % 1000 == 0 ? 1 << 20 : round).free();
            }
            assertThat(mappedBytes(shmem)).isEqualTo(before).isPositive();
        });
    }

    private static String refusal(Shmem shmem, long length) {
        Throwable thrown = catchThrowable(() -> shmem.allocateLongs(length));
        assertThat(thrown).isInstanceOf(ShmemException.class);
        return thrown.getMessage();
    }

    private static void assertStillWorks(Shmem shmem, long length) {
        LongArray array = shmem.allocateLongs(length);
        array.on(0).add(length - 1, 1);
        shmem.barrier();
        assertThat(array.on(0).get(length - 1)).isEqualTo(shmem.nPes());
    }

    private static long mappedBytes(Shmem shmem) {
        Heap heap = shmem.module(Heap.class).orElseThrow();
        return IntStream.range(0, Heap.MAX_SEGMENTS)
                .mapToObj(heap::segment)
                .filter(Objects::nonNull)
                .mapToLong(MemorySegment::byteSize)
                .sum();
    }
}
