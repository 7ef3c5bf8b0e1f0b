package org.jmca.core.heap;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jmca.core.heap.SymmetricHeapTest.Exposed;
import org.jmca.core.os.HostMemory;
import org.jmca.core.wireup.Machine;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public class AllocationLimitsTest {
    private static final long MIB = 1 << 20;

    private final Exposed exposed = new Exposed();
    private SymmetricHeap heap;
    private Path root;

    @BeforeMethod
    void processWithRoom() throws IOException {
        heap = new SymmetricHeap(4);
        root = Files.createTempDirectory(Files.createDirectories(Path.of("target")), "host");
        write("proc/meminfo", "MemAvailable:    8388608 kB");
        write("proc/sys/vm/max_map_count", 65530);
        write("proc/self/maps", "00400000-00401000 r-xp");
        write(
                "proc/self/limits",
                "Max processes  9  9  processes\nMax open files            1024      4096      files");
        write("proc/self/fd/0", "");
    }

    @AfterMethod
    void close() {
        heap.killArrays();
        heap.close();
    }

    @Test
    public void aSegmentNeedsRoomForTheMappingsOfAllNeighbours() throws IOException {
        write("proc/sys/vm/max_map_count", 2048 + 1 + 4);

        assertThat(objection(8, 4)).isNull();
        assertThat(objection(8, 5)).contains("PE 3", "vm.max_map_count is 2053", "sysctl", "free other arrays");
    }

    @Test
    public void aSegmentNeedsADescriptorButAnArrayThatFitsOneNeedsNothing() throws IOException {
        heap.allocate(8, exposed);
        write("proc/self/limits", "Max open files            33      4096      files");
        write("proc/meminfo", "MemAvailable:    0 kB");

        assertThat(objection(4 * MIB, 1)).contains("PE 3", "ulimit -n is 33", "free other arrays");
        assertThat(objection(8, 1)).isNull();
    }

    @Test
    public void aCgroupsRoomIsSharedOnlyByThePesInIt() throws IOException {
        write("proc/self/cgroup", "0::/");
        write("sys/fs/cgroup/memory.max", 860 * MIB);
        String pod = new HostMemory(root).cgroups().getFirst().id();

        assertThat(objection(500 * MIB, new Machine(2, 1, Map.of(pod, 1)))).isNull();
        assertThat(objection(500 * MIB, new Machine(3, 1, Map.of(pod, 2))))
                .contains("cgroup can give 796 MiB", "by 2 PEs");
        assertThat(objection(500 * MIB, new Machine(20, 1, Map.of(pod, 1)))).contains("machine can give", "by 20 PEs");
    }

    private String objection(long size, int pes) {
        return objection(size, new Machine(pes, 1, Map.of()));
    }

    private String objection(long size, Machine machine) {
        return new AllocationLimits(root, 3, Long.MAX_VALUE, machine).objection(size, heap, exposed);
    }

    private void write(String file, Object content) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), content + "\n");
    }
}
