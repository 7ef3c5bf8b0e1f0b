package org.jmca.amo.ucp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import org.jmca.shmem.IntArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.support.Tap.Taps;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** {@code amo_ucp_mode=device}, on a fabric whose atomics are not atomic against a CPU's. */
@Test(timeOut = 90_000)
public class DeviceAtomicsTest {
    public void theModeDecidesWhetherOwnAndNeighboursAtomicsUseTheAdapter() {
        assertThat(railOperationsOnOneHost("cpu")).isZero();
        assertThat(railOperationsOnOneHost("device")).isEqualTo(2);
    }

    private static long railOperationsOnOneHost(String mode) {
        Fabric fabric = Fabric.ideal().deviceAtomics();
        TestJob.of(2).fabric(fabric).set("amo_ucp_mode", mode).run(shmem -> {
            LongArray longs = shmem.allocateLongs(1);
            IntArray ints = shmem.allocateInts(1);
            for (int pe = 0; pe < 2; pe++) {
                longs.on(pe).getAndAdd(0, 1);
                ints.on(pe).getAndAdd(0, 1);
            }
        });
        return fabric.traffic(0).railOperations();
    }

    public void ownerNeighbourAndStrangerLoseNoUpdate() {
        int rounds = 20;
        TestJob job = TestJob.of(3).hosts(2).fabric(Fabric.seeded(1).deviceAtomics());
        job.set("amo_ucp_mode", "device").run(shmem -> {
            LongArray cells = shmem.allocateLongs(5);
            cells.set(2, -1);
            shmem.barrier();
            RemoteLongs first = cells.on(0);
            long swappedOut = 0;
            for (int i = 0; i < rounds; i++) {
                long bit = 1L << (shmem.myPe() * rounds + i);
                first.add(0, 1);
                first.or(1, bit);
                first.and(2, ~bit);
                first.xor(3, bit);
                swappedOut += first.getAndSet(4, bit);
            }
            shmem.barrier();
            long all = (1L << (3 * rounds)) - 1;
            assertThat(IntStream.range(0, 4).mapToLong(first::getAtomic)).containsExactly(3L * rounds, all, ~all, all);
            assertThat(shmem.world().allReduce(swappedOut, Op.SUM) + first.getAtomic(4))
                    .isEqualTo(all);
        });
    }

    public void aSoftwareRequestCannotMixWithTheAdapter() {
        TestJob job = TestJob.of(2).hosts(2).fabric(Fabric.ideal().deviceAtomics());
        Taps taps = new Taps(job.set("amo_tap_mode", "device"), UcpComponent::new);
        job.run(shmem -> {
            IntArray cell = shmem.allocateInts(2);
            if (shmem.myPe() == 0) {
                taps.at(1).rewrite(Packets.REQUEST, p -> {
                    long wide = Packets.header(Packets.id(p.a()), Long.BYTES, Packets.ADD);
                    return List.of(p.with(wide, p.b(), p.c(), p.d()));
                });
                assertThatThrownBy(() -> cell.on(1).getAndAdd(0, 1)).hasMessageContaining("belong to the adapter");
            }
        });
    }

    public void itIsRefusedWithoutAnAdapter() {
        assertRefused(TestJob.of(2), "needs an RDMA adapter with atomics on every PE, but PE 0");
    }

    public void itIsRefusedWhereTwoPesShareNoFabric() {
        Fabric islands = Fabric.ideal().deviceAtomics().ports(host -> List.of(Fabric.port("sim0", 1 + host)));
        assertRefused(TestJob.of(2).hosts(2).fabric(islands).set("btl", "sim,tcp"), "has no such link to PE");
    }

    public void theModeIsJobWide() {
        Outcome outcome = TestJob.of(2).set(1, "amo_ucp_mode", "device").attempt(_ -> {});
        assertThat(outcome.failure().orElseThrow()).hasMessageContaining("amo_ucp_mode");
    }

    private static void assertRefused(TestJob job, String reason) {
        Outcome outcome = job.set("amo_ucp_mode", "device").attempt(_ -> {});
        for (int pe = 0; pe < 2; pe++) {
            assertThat(outcome.thrownBy(pe).orElseThrow()).hasMessageContainingAll(reason, "amo_ucp_mode=cpu");
        }
    }
}
