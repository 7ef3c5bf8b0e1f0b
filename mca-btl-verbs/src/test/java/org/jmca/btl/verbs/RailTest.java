package org.jmca.btl.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jmca.component.SetupException;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Rail;
import org.testng.annotations.Test;

@Test(timeOut = 60_000)
public class RailTest {
    private static final MemorySegment WORD =
            MemorySegment.ofArray(new long[] {42}).asReadOnly();

    public void putsAndGetsOfEverySizeAndKindOfMemory() throws Exception {
        try (VerbsJob job = new VerbsJob(2).start(Map.of("bounce_size", 20_000))) {
            MemorySegment symmetric = job.pe(0).expose(3, 1 << 20);
            MemorySegment target = job.pe(1).expose(3, 1 << 20);
            MemorySegment array = MemorySegment.ofArray(new byte[1 << 16]);
            Rail rail = job.rail(0, 1);
            assertThat(rail.maxTransfer(array)).isEqualTo(20_000);
            assertThat(rail.maxTransfer(symmetric)).isEqualTo(1 << 20);
            Random random = new Random(2);
            for (MemorySegment local : List.of(array, symmetric.asSlice(128))) {
                for (int length : new int[] {1, 8, 9, 128, 129, 8256, 8257, 20_000}) {
                    byte[] bytes = new byte[length];
                    random.nextBytes(bytes);
                    local.asSlice(24).copyFrom(MemorySegment.ofArray(bytes));
                    List<Long> done = new ArrayList<>();
                    job.until(() -> rail.tryPut(3, 40, local, 24, length, done::add));
                    job.until(() -> rail.tryGet(3, 40, local, 30_000, length, done::add));
                    job.until(() -> rail.tryFlush(done::add));
                    job.until(() -> done.size() == 3);
                    assertThat(done).containsOnly(0L);
                    assertThat(target.asSlice(40, length).mismatch(MemorySegment.ofArray(bytes)))
                            .isEqualTo(-1);
                    assertThat(local.asSlice(30_000, length).mismatch(MemorySegment.ofArray(bytes)))
                            .isEqualTo(-1);
                }
            }
            assertThat(job.fabric.history)
                    .as("straight from symmetric memory")
                    .anyMatch(request -> request.local() == symmetric.address() + 128 + 24);
        }
    }

    public void atomicsReachAPeerAndThePeItself() throws Exception {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            MemorySegment target = job.pe(1).expose(0, 4096);
            List<Long> fetched = new ArrayList<>();
            job.until(() -> job.rail(0, 1).tryFetchAdd(0, 8, 5, null));
            job.until(() -> job.rail(0, 1).tryFetchAdd(0, 8, 2, fetched::add));
            job.until(() -> fetched.size() == 1);
            job.until(() -> job.rail(1, 1).tryCompareSwap(0, 8, 7, -1, fetched::add));
            job.until(() -> job.rail(1, 1).tryCompareSwap(0, 8, 7, -2, fetched::add));
            job.until(() -> fetched.size() == 3);
            assertThat(fetched).containsExactly(5L, 7L, -1L);
            assertThat(target.get(JAVA_LONG, 8)).isEqualTo(-1);
        }
    }

    public void aKeyThatArrivesAfterItsSegmentHasGoneIsNotUsed() throws Exception {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            job.connect(0, 1);
            for (VerbsPe pe : job.pes) {
                pe.expose(1, 4096);
            }
            assertThat(job.rail(0, 1).tryPut(1, 0, WORD, 0, 8, null)).isFalse();
            job.step();
            for (VerbsPe pe : job.pes) {
                pe.withdraw(1);
                pe.expose(1, 8192);
            }
            job.until(() -> job.rail(0, 1).tryPut(1, 5000, WORD, 0, 8, null));
            job.settle();
            assertThat(job.pe(1).fake.heap.segment(1).get(JAVA_LONG, 5000)).isEqualTo(42);
        }
    }

    public void badRangesNeverReachTheAdapter() throws Exception {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            job.pe(1).expose(0, 4096);
            Rail rail = job.rail(0, 1);
            job.until(() -> rail.tryPut(0, 4088, WORD, 0, 8, null));
            assertThatThrownBy(() -> rail.tryPut(0, 4089, WORD, 0, 8, null))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> rail.tryPut(0, 0, WORD, 1, 8, null)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> rail.tryGet(0, 0, WORD, 0, 8, _ -> {})).hasMessageContaining("read-only");
            assertThatThrownBy(() -> rail.tryFetchAdd(0, 4, 1, null)).hasMessageContaining("multiple of 8");
            assertThatThrownBy(() -> job.until(() -> rail.tryPut(9, 0, WORD, 0, 8, null)))
                    .hasMessage("PE 1 has registered no heap segment 9");
            job.settle();
        }
    }

    public void aSegmentPastTheDevicesLimitIsRefused() throws Exception {
        try (VerbsJob job = new VerbsJob(1)) {
            DEVICE_ATTR_MAX_MR_SIZE.set(job.pe(0).verbs.device, 8 << 20);
            job.start(Map.of());
            assertThatThrownBy(() -> job.pe(0).expose(0, 9 << 20))
                    .isInstanceOf(SetupException.class)
                    .hasMessage(
                            "cannot register 9216 KiB of symmetric memory on fake0: it takes at most 8388608 bytes at once");
        }
    }

    public void aDeviceWithoutAtomicsSaysSo() throws Exception {
        try (VerbsJob job = new VerbsJob(2)) {
            DEVICE_ATTR_ATOMIC_CAP.set(job.pe(1).verbs.device, IBV_ATOMIC_NONE);
            job.start(Map.of());
            assertThat(job.pe(0).fake.card).containsKey(Network.DEVICE_ATOMICS);
            assertThat(job.pe(1).fake.card).doesNotContainKey(Network.DEVICE_ATOMICS);
            assertThat(job.rail(0, 1).hasAtomics()).isFalse();
            assertThat(job.rail(1, 0).hasAtomics()).isFalse();
        }
    }

    public void atomicsThroughTwoDevicesOfOneTargetAreRefused() throws Exception {
        try (VerbsJob job = splitFirstRails(IBV_ATOMIC_GLOB - 1)) {
            assertThat(job.rail(2, 2).hasAtomics()).isFalse();
            assertThatThrownBy(() -> job.until(() -> job.rail(0, 2).tryFetchAdd(0, 0, 1, null)))
                    .hasMessageContaining("PEs reach it through different devices");
            assertThat(job.rail(0, 2).hasAtomics()).isFalse();
        }
    }

    public void devicesWithGlobalAtomicsMayShareATarget() throws Exception {
        try (VerbsJob job = splitFirstRails(IBV_ATOMIC_GLOB)) {
            assertThat(job.rail(2, 2).hasAtomics()).isTrue();
            job.until(() -> job.rail(0, 2).tryFetchAdd(0, 0, 1, null));
            job.until(() -> job.rail(1, 2).tryFetchAdd(0, 0, 1, null));
            job.settle();
            assertThat(job.pe(2).fake.heap.segment(0).get(JAVA_LONG, 0)).isEqualTo(2);
        }
    }

    /** PE 1 reaches PE 2 through its second device, and the others through its first. */
    private static VerbsJob splitFirstRails(int atomics) throws Exception {
        VerbsJob job = new VerbsJob(3);
        for (VerbsPe pe : job.pes) {
            pe.verbs.devices = 2;
            DEVICE_ATTR_ATOMIC_CAP.set(pe.verbs.device, atomics);
        }
        job.pairs = (from, to) -> List.of(VerbsJob.pair(from + to == 3 ? 1 : 0));
        job.start(Map.of()).pe(2).expose(0, 4096);
        return job;
    }
}
