package org.jmca.spml.ikrit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jmca.component.Log;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Span;
import org.jmca.spi.protocol.RequestPool;
import org.jmca.spml.ikrit.rma.Wire;
import org.jmca.support.Logs;
import org.jmca.support.Tap.Packet;
import org.jmca.support.Tap.Taps;
import org.jmca.support.Threads;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Which way puts and gets take, what they cost, and what the pools and {@code np} do. */
@Test(timeOut = 90_000)
public class TransfersTest {
    private static TestJob twoHosts(Fabric fabric) {
        return TestJob.of(2).hosts(2).fabric(fabric);
    }

    /** A transport that read the source in place could tear an element that changes meanwhile. */
    public void aBlockingPutCopiesItsSourceAndOnlyAnAsyncOneLendsIt() {
        Fabric fabric = Fabric.seeded(2).lending();
        twoHosts(fabric).run(shmem -> {
            LongArray source = shmem.allocateLongs(30_000);
            LongArray target = shmem.allocateLongs(10 * source.length());
            long loans = fabric.traffic(0).loans();
            for (int round = 0; shmem.myPe() == 0 && round < 10; round++) {
                source.segment().fill((byte) round);
                target.on(1).put(round * source.length(), source);
                source.segment().fill((byte) -1);
            }
            if (shmem.myPe() == 0) {
                target.on(1).put(0, Span.of(new long[30_000]));
                assertThat(fabric.traffic(0).loans()).isEqualTo(loans);
                source.on(1).putAsync(0, source);
                shmem.quiet();
                assertThat(fabric.traffic(0).loans()).isGreaterThan(loans);
            }
            shmem.barrier();
            for (int round = 0; shmem.myPe() == 1 && round < 10; round++) {
                long[] part =
                        target.slice(round * source.length(), source.length()).toArray();
                assertThat(LongStream.of(part).distinct()).containsExactly(0x0101010101010101L * round);
            }
        });
    }

    public void railsCarryPutsAndGetsWithoutMessages() {
        Fabric fabric = Fabric.seeded(3).rails().ports(_ -> List.of(Fabric.port("a", 1), Fabric.port("b", 2)));
        TestJob job = twoHosts(fabric).set("spml_tap_verbose", Log.INFO);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            long[] data = new SplittableRandom(3).longs(50_001).toArray();
            LongArray cells = shmem.allocateLongs(data.length);
            if (shmem.myPe() == 0) {
                // The last element goes by either rail, so the fence has to hold across them.
                cells.on(1).putAsync(0, Span.of(data.clone()));
                shmem.fence();
                data[data.length - 1] = 7;
                cells.on(1).put(data.length - 1, 7);
                shmem.quiet();
                long[] back = new long[data.length];
                cells.on(1).getAsync(0, Span.of(back));
                shmem.quiet();
                assertThat(back).isEqualTo(data);
                assertThat(cells.on(1).get(1)).isEqualTo(data[1]);
            }
        });
        assertThat(taps.at(0).log()).contains("PE 1 is reached by RDMA on 2 rail(s)");
        for (int kind : List.of(Wire.PUT, Wire.PUT_VALUE, Wire.GET, Wire.GET_VALUE, Wire.MARK)) {
            assertThat(taps.at(1).arrived(kind)).isEmpty();
        }
    }

    public void thePoolGrowsInStepsUpToItsLimit() {
        TestJob job = twoHosts(Fabric.ideal())
                .set("spml_tap_verbose", Log.INFO)
                .set("spml_tap_free_list_num", 2)
                .set("spml_tap_free_list_inc", 3)
                .set("spml_tap_free_list_max", 7);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            LongArray cells = shmem.allocateLongs(50);
            cells.copyFrom(Span.of(LongStream.range(0, 50).toArray()));
            shmem.barrier();
            if (shmem.myPe() == 0) {
                taps.at(1).rewrite(Wire.GET, heldUntil(7));
                long[] local = new long[50];
                for (int i = 0; i < local.length; i++) {
                    cells.on(1).getAsync(i, Span.of(local).slice(i, 1));
                }
                shmem.quiet();
                assertThat(local).isEqualTo(cells.toArray());
            }
        });
        assertThat(taps.at(0).log().stream().filter(line -> line.contains("get pool")))
                .containsExactly(
                        "the get pool has 2 requests", "the get pool has 5 requests", "the get pool has 7 requests");
        assertThat(taps.at(1).arrived(Wire.GET).stream()
                        .map(p -> p.a() % RequestPool.MAX_SIZE)
                        .distinct())
                .hasSize(7);
    }

    public void theFreeListParametersSizeThePool() {
        assertThat(getPoolSizes(twoHosts(Fabric.ideal()))).containsExactly(16);
        assertThat(getPoolSizes(twoHosts(Fabric.ideal()).set("spml_ikrit_free_list_num", 3)))
                .containsExactly(3);
        TestJob empty = twoHosts(Fabric.ideal()).set("spml_ikrit_free_list_num", 0);
        assertThat(getPoolSizes(empty.set("spml_ikrit_free_list_inc", 5))).containsExactly(5);
        assertThat(getPoolSizes(empty.set("spml_ikrit_free_list_max", 2))).containsExactly(2);
    }

    /** The sizes that PE 0's get pool goes through for one get. */
    private static List<Integer> getPoolSizes(TestJob job) {
        try (Logs logs = new Logs(List.of("spml/ikrit"))) {
            job.set("spml_ikrit_verbose", Log.INFO)
                    .run(shmem -> shmem.allocateLongs(1).on(1).get(0));
            return logs.of(0, "spml/ikrit").stream()
                    .filter(line -> line.startsWith("the get pool"))
                    .map(line -> Integer.valueOf(line.replaceAll("\\D", "")))
                    .toList();
        }
    }

    /** Keeps the first messages back until there are that many. */
    private static Function<Packet, List<Packet>> heldUntil(int count) {
        List<Packet> seen = new ArrayList<>();
        return packet -> {
            seen.add(packet);
            return seen.size() < count ? List.of() : seen.size() == count ? List.copyOf(seen) : List.of(packet);
        };
    }

    @DataProvider
    Object[] fabrics() {
        return new Object[] {Fabric.seeded(4).lending(), Fabric.seeded(5).rails()};
    }

    @Test(dataProvider = "fabrics", timeOut = 90_000)
    public void threadsShareASingleRequest(Fabric fabric) {
        TestJob job = twoHosts(fabric).set("spml_ikrit_free_list_num", 0).set("spml_ikrit_free_list_max", 1);
        job.run(shmem -> {
            int length = 3000;
            LongArray source = shmem.allocateLongs(4L * length);
            RemoteLongs remote = shmem.allocateLongs(4L * length).on(1 - shmem.myPe());
            Threads.run(4, thread -> {
                long at = (long) thread * length;
                for (int round = 0; round < 5; round++) {
                    long[] data = new SplittableRandom(10L * thread + round)
                            .longs(length)
                            .toArray();
                    source.slice(at, length).copyFrom(Span.of(data));
                    remote.putAsync(at, source.slice(at, length));
                    shmem.quiet();
                    long[] back = new long[length];
                    remote.get(at, Span.of(back));
                    assertThat(back).isEqualTo(data);
                    assertThat(remote.get(at + 1)).isEqualTo(data[1]);
                }
            });
        });
    }

    public void aStridedTransferWithinOnesOwnCopyReadsBeforeItWrites() {
        TestJob.of(1).run(shmem -> {
            LongArray cells = shmem.allocateLongs(8);
            cells.copyFrom(Span.of(new long[] {1, 2, 3, 4, 0, 0, 0, 0}));
            cells.on(0).putStrided(0, 2, cells.slice(0, 4));
            assertThat(cells.toArray()).containsExactly(1, 2, 2, 4, 3, 0, 4, 0);
            cells.on(0).getStrided(0, 2, cells.slice(4, 4));
            assertThat(cells.toArray()).containsExactly(1, 2, 2, 4, 1, 2, 3, 4);
        });
    }

    public void npDeclinesSmallerJobs() {
        TestJob.of(2).set("spml_ikrit_np", 2).run(_ -> {});
        Outcome outcome = TestJob.of(2).set("spml_ikrit_np", 3).attempt(_ -> {});
        assertThat(outcome.failure().orElseThrow()).hasMessageContainingAll("ikrit", "below spml_ikrit_np=3");
    }

    public void priorityDecidesBetweenTwoProtocols() {
        for (int priority : List.of(20, 22)) {
            TestJob job = TestJob.of(1).set("spml_ikrit_priority", priority);
            Taps taps = new Taps(job, IkritComponent::new);
            job.run(_ -> {});
            boolean rivalServed = taps.at(0).channel() != null;
            assertThat(rivalServed).isEqualTo(priority < taps.at(0).defaultPriority());
        }
    }
}
