package org.jmca.scaling;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.jmca.cli.Effort;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** What a job costs as it grows, by counts on the simulated fabric. Each figure is that of the dearest PE. */
public class ScalingTest {
    private static final int LARGE_LONGS = 8192;
    private static final long POOL_BYTES = 1280 << 10;
    private static final long PEER_BYTES = 64 << 10;
    private static final String ROW = "%6s %9s %8s %10s %13s %12s %11s %11s %9s%n";

    private record Costs(int barrier, int small, int large, long nativeBytes, long arrayBytes) {}

    @Test(timeOut = 300_000)
    public void costGrowsWithTheLogarithm() {
        check(16, 64);
    }

    @Test(groups = "system", timeOut = 600_000)
    public void costGrowsWithTheLogarithmInLargeJobs() {
        check(128, Effort.EXHAUSTIVE ? 1024 : 256);
    }

    private static void check(int... sizes) {
        System.out.printf(
                ROW,
                "PEs",
                "per host",
                "barrier",
                "sum of 8 B",
                "sum of 64 KiB",
                "connections",
                "native KiB",
                "arrays KiB",
                "look-ups");
        for (int perHost : List.of(1, 8)) {
            for (int nPes : sizes) {
                checkJob(nPes, perHost);
            }
        }
    }

    private static void checkJob(int nPes, int perHost) {
        Fabric fabric = Fabric.ideal().ports(_ -> List.of(Fabric.port("sim0", 1)));
        Queue<Costs> all = new ConcurrentLinkedQueue<>();
        Outcome outcome = TestJob.of(nPes)
                .hosts(nPes / perHost)
                .fabric(fabric)
                .set("btl", "sim")
                .component(Errand::new)
                .timeout(Duration.ofMinutes(4))
                .run(shmem -> all.add(measure(shmem, fabric)));

        Costs steps = all.element();
        int connections = IntStream.range(0, nPes)
                .map(pe -> fabric.traffic(pe).connections())
                .max()
                .orElseThrow();
        long nativeBytes = all.stream().mapToLong(Costs::nativeBytes).max().orElseThrow();
        long arrayBytes = all.stream().mapToLong(Costs::arrayBytes).max().orElseThrow();
        System.out.printf(
                ROW,
                nPes,
                perHost,
                steps.barrier,
                steps.small,
                steps.large,
                connections,
                nativeBytes >> 10,
                arrayBytes >> 10,
                outcome.lookups());

        int log = Integer.numberOfTrailingZeros(nPes);
        assertThat(steps.barrier).as("steps of a barrier").isBetween(2, log + 2);
        assertThat(steps.small).as("steps of a small allReduce").isBetween(2, log + 2);
        // The opening exchange, then a reduce-scatter and an all-gather whose transfers each need a handshake.
        assertThat(steps.large).as("steps of a large allReduce").isBetween(steps.small, 5 * log + 6);
        assertThat(connections).as("connections").isBetween(2, 2 * log + 4);
        assertThat(nativeBytes + arrayBytes).as("buffer memory").isBetween(1L, POOL_BYTES + PEER_BYTES * connections);
        assertThat(outcome.lookups()).as("look-ups").isBetween((long) nPes - 1, (long) nPes * log);
    }

    private static Costs measure(Shmem shmem, Fabric fabric) throws Exception {
        Span<long[]> large = Span.of(new long[LARGE_LONGS]);
        int barrier = fabric.steps(shmem, shmem::barrier);
        int small = fabric.steps(shmem, () -> shmem.world().allReduce(1, Op.SUM));
        int big = fabric.steps(shmem, () -> shmem.world().allReduce(large, large, Op.SUM));
        Footprint footprint = Errand.footprintOf(shmem);
        return new Costs(barrier, small, big, footprint.nativeBytes(), footprint.arrayBytes());
    }
}
