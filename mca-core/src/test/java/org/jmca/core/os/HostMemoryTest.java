package org.jmca.core.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public class HostMemoryTest {
    private static final long MIB = 1 << 20;
    private static final long MARGIN = 64 * MIB;

    private Path root;

    @BeforeMethod
    void hostWithEightGibibytesFree() throws IOException {
        root = Files.createTempDirectory(Files.createDirectories(Path.of("target")), "host");
        write("proc/meminfo", "MemTotal:       16777216 kB\nMemFree:  1024 kB\nMemAvailable:    8388608 kB");
    }

    @Test
    public void withoutALimitTheHostDecides() throws IOException {
        write("proc/self/cgroup", "0::/job");
        write("sys/fs/cgroup/job/memory.max", "max");

        assertThat(rooms()).containsExactly(8192 * MIB - MARGIN);
    }

    @Test
    public void eachLimitedAncestorCountsAndItsFileCacheCountsAsFree() throws IOException {
        write("proc/self/cgroup", "0::/job/step");
        write("sys/fs/cgroup/job/step/memory.max", 4096 * MIB);
        write("sys/fs/cgroup/job/memory.max", 1024 * MIB);
        write("sys/fs/cgroup/job/memory.current", 500 * MIB);
        write("sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file " + 100 * MIB + "\nactive_file " + 200 * MIB);

        assertThat(rooms()).containsExactly(8192 * MIB - MARGIN, 4096 * MIB - MARGIN, 824 * MIB - MARGIN);
    }

    @Test
    public void readsVersionOneInAContainerThatSeesOnlyItsOwnGroup() throws IOException {
        write("proc/self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a");
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", 512 * MIB);
        write("sys/fs/cgroup/memory/memory.usage_in_bytes", 112 * MIB);
        write("sys/fs/cgroup/memory/memory.stat", "active_file 1\ntotal_active_file " + 12 * MIB);
        write("sys/fs/cgroup/memory/docker/memory.limit_in_bytes", Long.MAX_VALUE & -4096);

        assertThat(rooms()).containsExactly(8192 * MIB - MARGIN, 412 * MIB - MARGIN);
    }

    /** No path can have this name, just as none can have "büro" in the C locale. */
    @Test
    public void aGroupThatNoPathCanNameLeavesItsAncestorsInForce() throws IOException {
        write("proc/self/cgroup", "0::/job/b\0ro/step");
        write("sys/fs/cgroup/job/memory.max", 1024 * MIB);

        assertThat(rooms()).containsExactly(8192 * MIB - MARGIN, 1024 * MIB - MARGIN);
    }

    private List<Long> rooms() {
        return new HostMemory(root).rooms().stream().map(HostMemory.Room::bytes).toList();
    }

    private void write(String file, Object content) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), content + "\n");
    }
}
