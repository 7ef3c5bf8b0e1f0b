package org.jmca.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jmca.cli.Effort;
import org.jmca.cli.Jobs;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A sender that outruns its receiver stays in bounded memory. */
public class SlowReceiverIT {
    @Test(timeOut = 120_000)
    public void forASecond() {
        outrun(2, 1);
    }

    @DataProvider(parallel = true)
    Object[] hosts() {
        return new Object[] {1, 2};
    }

    @Test(groups = "system", dataProvider = "hosts", timeOut = 180_000)
    public void forLonger(int hosts) {
        outrun(hosts, Effort.EXHAUSTIVE ? 60 : 10);
    }

    private static void outrun(int hosts, int seconds) {
        Jobs.Result result = Jobs.mca(
                        "run",
                        "-n",
                        "2",
                        "--fake-hosts",
                        String.valueOf(hosts),
                        "-J-Xmx32m",
                        "-cp",
                        Jobs.testClasses(),
                        Outrun.class.getName(),
                        String.valueOf(seconds))
                .timeout(Duration.ofSeconds(seconds + 60L))
                .run();
        assertThat(result.expect(0).out()).contains("PE 0 stayed bounded", "PE 1 stayed bounded");
    }

    /** PE 0 sends as fast as it may, and streams puts and atomics besides. PE 1 receives 100 messages a second. */
    public static final class Outrun {
        private static final int PAYLOAD = 64 * 1024;
        private static final long BUFFERED = 4L * 1024 * 1024 / PAYLOAD;
        private static final long MOST_RESIDENT_KIB = 192 * 1024;

        public static void main(String[] args) {
            Shmem.run(shmem -> {
                LongArray received = shmem.allocateLongs(1);
                LongArray cells = shmem.allocateLongs(1024);
                if (shmem.myPe() == 0) {
                    send(shmem, received, cells, Duration.ofSeconds(Long.parseLong(args[0])));
                } else {
                    while (shmem.receive(0).payload().length > 0) {
                        received.on(1).add(0, 1);
                        Thread.sleep(10);
                    }
                }
                require(peakResidentKib() < MOST_RESIDENT_KIB, "resident KiB: " + peakResidentKib());
                System.out.println("PE " + shmem.myPe() + " stayed bounded");
            });
        }

        private static void send(Shmem shmem, LongArray received, LongArray cells, Duration time)
                throws InterruptedException {
            long end = System.nanoTime() + time.toNanos();
            Thread streamer = Thread.ofPlatform().start(() -> {
                while (System.nanoTime() < end) {
                    cells.on(1).putAsync(0, cells);
                    cells.on(1).add(0, 1);
                }
            });
            byte[] payload = new byte[PAYLOAD];
            for (long sent = 1; System.nanoTime() < end; sent++) {
                shmem.send(1, payload);
                long ahead = sent - received.on(1).getAtomic(0);
                require(ahead <= BUFFERED + 1, "messages ahead: " + ahead);
            }
            streamer.join();
            shmem.send(1, new byte[0]);
        }

        private static long peakResidentKib() throws IOException {
            return Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        }

        private static void require(boolean condition, String otherwise) {
            if (!condition) {
                throw new AssertionError(otherwise);
            }
        }
    }
}
