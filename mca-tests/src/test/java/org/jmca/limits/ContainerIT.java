package org.jmca.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jmca.cli.Jobs;
import org.jmca.shmem.ByteArray;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Jobs within the limits that containers set. */
public class ContainerIT {
    @DataProvider
    Object[] transports() {
        return new Object[] {"sm", "tcp"};
    }

    /** Of 1 GiB, two PEs can have 256 MiB each once, but not twice. */
    @Test(groups = "system", dataProvider = "transports")
    public void aCgroupsLimitIsAnExceptionAndNotTheOomKiller(String btl) throws IOException {
        try (Cgroup cgroup = Cgroup.withMemory(1L << 30)) {
            List<String> lines = run(cgroup.prefix(), btl);

            assertThat(lines).hasSize(6).filteredOn("filled"::equals).hasSize(4);
            List<String> refusals =
                    lines.stream().filter(line -> !line.equals("filled")).toList();
            assertThat(refusals.getFirst())
                    .isEqualTo(refusals.getLast())
                    .contains("cannot allocate", "(256 MiB)", "cgroup", "memheap_max_size");
        }
    }

    /** Each PE's two arrays fit its own cgroup, but not half of it. */
    @Test(groups = "system")
    public void aPeInACgroupOfItsOwnHasAllOfIt() throws IOException {
        try (Cgroup first = Cgroup.withMemory(800L << 20);
                Cgroup second = Cgroup.withMemory(800L << 20)) {
            String enter = "shift $JMCA_PE && echo $$ >\"$1/cgroup.procs\" && shift $((2 - JMCA_PE)) && exec \"$@\"";
            List<String> words =
                    new ArrayList<>(List.of(Jobs.script(), "run", "-n", "2", "--", "sh", "-c", enter, "sh"));
            words.addAll(List.of(first.folder().toString(), second.folder().toString()));
            words.addAll(List.of(Jobs.script(), "exec", "-cp", Jobs.testClasses(), Greedy.class.getName()));

            Jobs.Result result =
                    Jobs.command(words.toArray(String[]::new)).run().expect(0);

            assertThat(result.out().lines()).hasSize(6).containsOnly("filled");
        }
    }

    @Test(groups = "system")
    public void aTinyDevShmIsNoLimit() {
        List<String> tiny = List.of(
                "unshare", "--mount", "sh", "-c", "mount -t tmpfs -o size=64k none /dev/shm && exec \"$@\"", "sh");
        if (Jobs.command(tiny.toArray(String[]::new)).run().status() != 0) {
            throw new SkipException("cannot make a mount namespace, which needs root");
        }

        assertThat(run(tiny, "sm")).hasSize(6).containsOnly("filled");
    }

    private static List<String> run(List<String> prefix, String btl) {
        List<String> words = new ArrayList<>(prefix);
        words.addAll(List.of(Jobs.script(), "run", "-n", "2", "--mca", "btl", btl));
        words.addAll(List.of("-cp", Jobs.testClasses(), Greedy.class.getName()));
        Jobs.Result result = Jobs.command(words.toArray(String[]::new)).run().expect(0);
        assertThat(result.err()).isEmpty();
        return result.out().lines().toList();
    }

    /** Takes an array, tries for a second, frees the first, and takes another. */
    public static final class Greedy {
        public static void main(String[] args) {
            Shmem.run(shmem -> {
                ByteArray first = fill(shmem);
                try {
                    fill(shmem);
                } catch (ShmemException e) {
                    IO.println(e.getMessage());
                }
                first.free();
                fill(shmem);
            });
        }

        private static ByteArray fill(Shmem shmem) {
            ByteArray array = shmem.allocateBytes(256 << 20);
            array.segment().fill((byte) 1);
            IO.println("filled");
            return array;
        }
    }
}
