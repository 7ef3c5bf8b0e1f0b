package org.jmca.scaling;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jmca.cli.Effort;
import org.jmca.shmem.LongMailbox;
import org.jmca.shmem.Shmem;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What a mailbox costs as its team or its traffic grows, by counts on the simulated fabric, for the dearest PE. */
public class MailboxScalingTest {
    /** Small, so that a thousand PEs fit into one JVM. Memory is counted in batches. */
    private static final int BATCH_BYTES = 4096;

    private static final int WINDOW_BATCHES = 4;

    @Test(timeOut = 300_000)
    public void costGrowsWithTheSquareRoot() {
        checkAllToAll(16);
        checkAllToAll(67);
    }

    @Test(groups = "system", timeOut = 900_000)
    public void costGrowsWithTheSquareRootInLargeJobs() {
        checkAllToAll(128);
        if (Effort.EXHAUSTIVE) {
            checkAllToAll(1024);
        }
    }

    @DataProvider
    Object[] directLimits() {
        return new Object[] {1, 32};
    }

    /** The target handles nothing until the flood has stalled. Memory is measured then, and at the end. */
    @Test(dataProvider = "directLimits", timeOut = 120_000)
    public void allFloodingOneStayInBoundedMemory(int directLimit) {
        int nPes = 7;
        int items = 400 * BATCH_BYTES / Long.BYTES;
        AtomicLong sent = new AtomicLong();
        List<Long> batches = job(nPes, Fabric.ideal())
                .set("mailbox_direct_limit", directLimit)
                .call(shmem -> {
                    long before = arrayBytes(shmem);
                    long[] handled = {0};
                    long most = 0;
                    try (LongMailbox mailbox = shmem.world().longMailbox(1, (_, _, _) -> handled[0]++)) {
                        if (shmem.myPe() == 0) {
                            awaitStall(sent, (nPes - 1) * WINDOW_BATCHES * BATCH_BYTES / (2 * Long.BYTES));
                            assertThat(sent.get())
                                    .as("items sent before any is handled")
                                    .isLessThan(items / 4);
                            most = arrayBytes(shmem);
                        } else {
                            for (int i = 0; i < items; i++) {
                                mailbox.send(0, i);
                                sent.incrementAndGet();
                            }
                        }
                        mailbox.finish();
                        assertThat(handled[0]).isEqualTo(shmem.myPe() == 0 ? (nPes - 1L) * items : 0);
                        return (Math.max(most, arrayBytes(shmem)) - before) / BATCH_BYTES;
                    }
                });
        assertThat(batches).allMatch(count -> count <= (nPes - 1L) * (WINDOW_BATCHES + 3));
        assertThat(batches.getFirst()).isGreaterThanOrEqualTo(WINDOW_BATCHES);
    }

    private static void awaitStall(AtomicLong count, int least) throws InterruptedException {
        for (long seen = -1; seen < least || seen != count.get(); Thread.sleep(50)) {
            seen = count.get();
        }
    }

    private static void checkAllToAll(int nPes) {
        Fabric fabric = Fabric.ideal();
        List<Long> bytes = job(nPes, fabric).call(shmem -> {
            long before = arrayBytes(shmem);
            long[] sources = {0};
            try (LongMailbox mailbox = shmem.world().longMailbox(1, (_, source, _) -> sources[0] += source + 1)) {
                for (int rank = 0; rank < nPes; rank++) {
                    mailbox.send(rank, 0);
                }
                mailbox.finish();
                assertThat(sources[0]).isEqualTo(nPes * (nPes + 1L) / 2);
                return arrayBytes(shmem) - before;
            }
        });
        int connections = IntStream.range(0, nPes)
                .map(pe -> fabric.traffic(pe).connections())
                .max()
                .orElseThrow();
        long batches = bytes.stream().mapToLong(Long::longValue).max().orElseThrow() / BATCH_BYTES;
        System.out.printf("%5d PEs: %3d connections, %3d batches%n", nPes, connections, batches);

        int neighbours = nPes <= 32 ? nPes : 2 * (int) Math.ceil(Math.sqrt(nPes));
        // The sums of finish connect as any collective does.
        int log = Integer.SIZE - Integer.numberOfLeadingZeros(nPes - 1);
        assertThat(connections).as("connections").isBetween(neighbours / 2, neighbours + 2 * log + 4);
        assertThat(batches).as("batches").isBetween(neighbours / 2L, 4L * neighbours);
    }

    private static TestJob job(int nPes, Fabric fabric) {
        return TestJob.of(nPes)
                .hosts(nPes)
                .fabric(fabric)
                .set("btl", "sim")
                .set("mailbox_batch_size", BATCH_BYTES)
                .component(Errand::new)
                .timeout(Duration.ofMinutes(10));
    }

    private static long arrayBytes(Shmem shmem) throws Exception {
        return Errand.footprintOf(shmem).arrayBytes();
    }
}
