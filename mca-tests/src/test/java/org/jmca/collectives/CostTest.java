package org.jmca.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jmca.shmem.Op;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What collectives cost, by counts. */
@Test(timeOut = 120_000)
public class CostTest {
    private static final int HOSTS = 4;
    private static final int BLOCK = 128;

    private static final Map<String, BiConsumer<Team, Buffers>> CALLS = new TreeMap<>(Map.of(
            "allReduce", (team, b) -> team.allReduce(b.one, b.other, Op.SUM),
            "broadcast", (team, b) -> team.broadcast(b.one, 0),
            "allGather", (team, b) -> team.allGather(b.all, b.one),
            "allToAll", (team, b) -> team.allToAll(b.all, b.allOther),
            "gather", (team, b) -> team.gather(b.all, b.one, 0),
            "scatter", (team, b) -> team.scatter(b.one, b.all, 0),
            "scan", (team, b) -> team.scan(b.one, b.other, Op.SUM),
            "reduceScatter", (team, b) -> team.reduceScatter(b.one, b.all, Op.SUM)));

    private record Buffers(Span<long[]> one, Span<long[]> other, Span<long[]> all, Span<long[]> allOther) {
        Buffers(int block, int members) {
            this(
                    Span.of(new long[block]),
                    Span.of(new long[block]),
                    Span.of(new long[block * members]),
                    Span.of(new long[block * members]));
        }
    }

    public void dataPastTheEnvelopeDoesNotWaitForTheExchange() {
        Fabric fabric = Fabric.ideal();
        TestJob.of(8).hosts(8).fabric(fabric).set("btl", "sim").run(shmem -> {
            Buffers buffers = new Buffers(BLOCK / 2, 8);
            int barrier = fabric.steps(shmem, shmem.world()::sync);
            for (String call :
                    List.of("allReduce", "broadcast", "allGather", "gather", "scatter", "scan", "reduceScatter")) {
                int steps = fabric.steps(shmem, () -> CALLS.get(call).accept(shmem.world(), buffers));
                // A run of blocks that wraps around takes a round of its own.
                boolean wraps = call.equals("allGather") || call.equals("reduceScatter");
                assertThat(steps).as("steps of %s", call).isBetween(barrier, wraps ? 2 * barrier - 1 : barrier);
            }
        });
    }

    /** Neighbours share memory, so the fabric carries only what goes between hosts. */
    public void onlyLeadersTalkBetweenHosts() {
        Fabric fabric = Fabric.ideal();
        TestJob.of(3 * HOSTS).hosts(HOSTS).fabric(fabric).set("btl", "sm,sim").run(shmem -> {
            Buffers buffers = new Buffers(BLOCK, shmem.nPes());
            CALLS.forEach((name, call) -> {
                long before = fabric.traffic(shmem.myPe()).bytes();
                call.accept(shmem.world(), buffers);
                if (shmem.host().rank() != 0) {
                    assertThat(fabric.traffic(shmem.myPe()).bytes() - before)
                            .as("bytes of %s", name)
                            .isLessThan(BLOCK);
                }
            });
        });
    }

    @DataProvider
    Object[] components() {
        return new Object[] {"sm", "iboffload"};
    }

    @Test(dataProvider = "components", timeOut = 120_000)
    public void collectivesOnJavaArraysMakeNoGarbage(String bcol) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        TestJob.of(3).set("bcol", bcol).run(shmem -> {
            for (int block : new int[] {8, BLOCK, 40_000}) {
                Buffers buffers = new Buffers(block, 3);
                CALLS.forEach((name, call) -> {
                    long least = Long.MAX_VALUE;
                    // Linking and parking allocate now and then.
                    for (int attempt = 0; shmem.world().allReduce(least, Op.MAX) > 0 && attempt < 500; attempt++) {
                        long before = threads.getCurrentThreadAllocatedBytes();
                        call.accept(shmem.world(), buffers);
                        least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
                    }
                    assertThat(least)
                            .as("garbage of %s on %d longs", name, block)
                            .isZero();
                });
            }
        });
    }
}
