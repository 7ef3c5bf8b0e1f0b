package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jmca.shmem.ByteArray;
import org.jmca.testkit.TestJob;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Whether the heap's pages are huge, as the kernel reports it. */
@Test(timeOut = 60_000)
public class HugePagesTest {
    private static final Path SETTING = Path.of("/sys/kernel/mm/transparent_hugepage/shmem_enabled");

    public void theWholeHugePagesOfALargeArrayAreHugeUnlessTurnedOff() throws IOException {
        String[] version = System.getProperty("os.version").split("\\D", -1);
        boolean collapses = 100 * Integer.parseInt(version[0]) + Integer.parseInt(version[1]) >= 601;
        if (!collapses || !Files.exists(SETTING) || !Files.readString(SETTING).contains("[never]")) {
            throw new SkipException("this kernel has no MADV_COLLAPSE, or its administrator has chosen the page size");
        }
        assertThat(hugeKibibytes(TestJob.of(1))).isEqualTo(4096);
        assertThat(hugeKibibytes(TestJob.of(1).set("memheap_huge_pages", false)))
                .isZero();
    }

    private static long hugeKibibytes(TestJob job) {
        return job.call(shmem -> {
                    ByteArray array = shmem.allocateBytes(5 << 20);
                    array.segment().fill((byte) 1);
                    String start = Long.toHexString(array.segment().address()) + "-";
                    List<String> maps = Files.readAllLines(Path.of("/proc/self/smaps"));
                    return maps.stream()
                            .dropWhile(line -> !line.startsWith(start))
                            .filter(line -> line.startsWith("ShmemPmdMapped:"))
                            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                            .findFirst()
                            .orElseThrow();
                })
                .getFirst();
    }
}
