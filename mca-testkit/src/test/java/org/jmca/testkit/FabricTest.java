package org.jmca.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Program;
import org.jmca.shmem.Span;
import org.jmca.spi.btl.Network;
import org.jmca.stack.Composition;
import org.testng.annotations.Test;

@Test(timeOut = 120_000)
public class FabricTest {
    private static final int SEEDS = 50;

    public void findsAMissingFence() {
        assertThat(LongStream.range(0, SEEDS).anyMatch(seed -> seesStaleData(seed, false)))
                .isTrue();
        assertThat(LongStream.range(0, 3).anyMatch(seed -> seesStaleData(seed, true)))
                .isFalse();
    }

    private static boolean seesStaleData(long seed, boolean fenced) {
        return TestJob.of(2)
                .hosts(2)
                .fabric(Fabric.seeded(seed).rails())
                .call(shmem -> {
                    LongArray data = shmem.allocateLongs(2000);
                    LongArray flag = shmem.allocateLongs(1);
                    boolean stale = false;
                    for (long round = 1; round <= 50; round++) {
                        long due = round;
                        data.on(1 - shmem.myPe())
                                .put(
                                        0,
                                        Span.of(LongStream.generate(() -> due)
                                                .limit(2000)
                                                .toArray()));
                        if (fenced) {
                            shmem.fence();
                        }
                        flag.on(1 - shmem.myPe()).add(0, 1);
                        flag.await(0, now -> now == due);
                        stale |= data.get(0) != due;
                        shmem.barrier();
                    }
                    return stale;
                })
                .contains(true);
    }

    public void theSeedFixesThePayloadLimits() {
        assertThat(payloadLimits(5)).isEqualTo(payloadLimits(5)).isNotEqualTo(payloadLimits(6));
    }

    private static List<Integer> payloadLimits(long seed) {
        return TestJob.of(5)
                .hosts(5)
                .fabric(Fabric.seeded(seed))
                .call(shmem -> shmem.module(Network.class)
                        .orElseThrow()
                        .endpoint((shmem.myPe() + 1) % 5)
                        .maxPayload());
    }

    public void eachOptionShowsInTheTraffic() {
        Program transfer = shmem -> {
            LongArray array = shmem.allocateLongs(200_000);
            array.on(1 - shmem.myPe()).putAsync(0, array.slice(100_000, 100_000));
        };
        Fabric.Traffic plain = trafficOf(Fabric.ideal(), transfer);
        assertThat(plain.bytes()).isGreaterThanOrEqualTo(800_000);
        assertThat(plain.messages()).isGreaterThan(800_000 / 8192);
        assertThat(List.of(plain.loans(), plain.railOperations())).containsOnly(0L);
        assertThat(plain.connections()).isEqualTo(1);
        assertThat(trafficOf(Fabric.ideal().lending(), transfer).loans()).isPositive();
        assertThat(trafficOf(Fabric.ideal().rails(), transfer).railOperations()).isPositive();
        assertThat(trafficOf(Fabric.seeded(1), transfer).refusals()).isPositive();
    }

    private static Fabric.Traffic trafficOf(Fabric fabric, Program program) {
        TestJob.of(2).hosts(2).fabric(fabric).run(program);
        return fabric.traffic(0);
    }

    public void deviceAtomicsAreAnOption() {
        TestJob job = TestJob.of(2).hosts(2).set("amo_ucp_mode", "device");
        Program add = shmem -> shmem.allocateLongs(1).on(0).add(0, 1);
        assertThatThrownBy(() -> job.fabric(Fabric.ideal().rails()).run(add)).hasMessageContaining("device");
        Fabric fabric = Fabric.ideal().deviceAtomics();
        job.fabric(fabric).run(add);
        assertThat(fabric.traffic(0).railOperations()).isPositive();
    }

    public void subnetsAreGroupedByIbnetAndJoinedByTcp() {
        Fabric fabric = Fabric.ideal().rails().ports(host -> List.of(Fabric.port("sim0", 1 + host / 2)));
        TestJob job = TestJob.of(4).hosts(4).fabric(fabric).expectWarning("form no pair");
        assertThatThrownBy(() -> job.run(_ -> {})).hasMessageContaining("none of the selected transports");
        Composition first = job.set("btl", "sim,tcp")
                .call(shmem -> {
                    shmem.barrier();
                    return shmem.module(Composition.class).orElseThrow();
                })
                .getFirst();
        assertThat(first.peers()).extracting(Composition.Peer::transport).containsExactly("self", "sim", "tcp", "tcp");
        assertThat(first.levels().getFirst().subgrouper()).isEqualTo("ibnet");
        assertThat(first.levels().getFirst().groups())
                .extracting(group -> group.pes())
                .containsExactly(List.of(0, 1), List.of(2, 3));
    }

    public void everySurvivorNamesAPeKilledAtRandom() {
        Set<Integer> victims = new HashSet<>();
        for (long seed = 1; seed <= 3; seed++) {
            Fabric fabric = Fabric.seeded(seed).lending().killWithin(60);
            Outcome outcome = TestJob.of(5).hosts(5).fabric(fabric).attempt(shmem -> {
                LongArray array = shmem.allocateLongs(1000);
                for (int round = 0; ; round++) {
                    array.on(round % 5).put(0, Span.of(new long[1000]));
                    shmem.world().broadcast(array, round % 5);
                    array.on(0).getAndAdd(0, 1);
                }
            });
            victims.add(fabric.killed().orElseThrow());
            expectAllName(fabric, outcome, 5);
        }
        assertThat(victims).hasSizeGreaterThan(1);
    }

    public void aPeWithNoLinkToTheVictimIsToldToo() {
        Fabric fabric = Fabric.ideal();
        Outcome outcome = TestJob.of(6).hosts(6).fabric(fabric).attempt(shmem -> {
            if (shmem.myPe() == 3) {
                fabric.kill(3);
            }
            shmem.receiveAny();
        });
        assertThat(fabric.killed()).hasValue(3);
        expectAllName(fabric, outcome, 6);
    }

    private static void expectAllName(Fabric fabric, Outcome outcome, int nPes) {
        int victim = fabric.killed().orElseThrow();
        for (int pe = 0; pe < nPes; pe++) {
            if (pe != victim) {
                assertThat(outcome.thrownBy(pe).orElseThrow())
                        .as("PE %d over %s", pe, fabric)
                        .isInstanceOfSatisfying(
                                PeerFailedException.class,
                                e -> assertThat(e.pe()).as("%s: %s", fabric, e).isEqualTo(victim));
            }
        }
        assertThat(outcome.leaks()).isEmpty();
    }

    public void countsTheStepsOfAKnownChain() {
        Fabric fabric = Fabric.ideal();
        TestJob.of(6).hosts(6).fabric(fabric).run(shmem -> {
            int me = shmem.myPe();
            Runnable pass = () -> shmem.send((me + 1) % 6, new byte[1]);
            Runnable take = () -> shmem.receive((me + 5) % 6);
            assertThat(fabric.steps(shmem, () -> {})).isZero();
            assertThat(fabric.steps(shmem, () -> List.of(pass, take).forEach(Runnable::run)))
                    .isEqualTo(1);
            assertThat(fabric.steps(
                            shmem, () -> (me == 0 ? List.of(pass, take) : List.of(take, pass)).forEach(Runnable::run)))
                    .isEqualTo(6);
        });
    }

    public void refusesMisuse() {
        assertThatThrownBy(() -> Fabric.ideal().killWithin(5)).hasMessageContaining("seeded");
        assertThatThrownBy(() -> Fabric.ideal().traffic(0)).hasMessageContaining("no job has run");
    }
}
