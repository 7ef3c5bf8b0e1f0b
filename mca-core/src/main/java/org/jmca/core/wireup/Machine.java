package org.jmca.core.wireup;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jmca.component.SetupException;
import org.jmca.core.os.HostMemory;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.KernelFile;

/**
 * The real machine under a PE, which several pretended hosts or containers may share.
 *
 * @param pes how many of the job's PEs run on it
 * @param cores how many cores they have between them
 * @param pesInCgroups how many of them began in each cgroup that limits memory, by its {@link HostMemory.Room#id}
 */
public record Machine(int pes, int cores, Map<String, Integer> pesInCgroups) {
    static final String ID = "core.machine";
    private static final String AFFINITY = "core.cpus";
    private static final String CGROUPS = "core.cgroups";

    /** Counts the PEs and cores of a PE's machine. */
    public static Machine of(JobMap map, int myPe) {
        String id = String.valueOf(map.trait(myPe, ID));
        BigInteger own = affinity(map, myPe);
        BigInteger all = own;
        int pes = 0;
        Map<String, Integer> pesInCgroups = new HashMap<>();
        for (int pe = 0; pe < map.nPes(); pe++) {
            if (id.equals(map.trait(pe, ID))) {
                pes++;
                all = all.or(affinity(map, pe));
                for (String cgroup : cgroups(map, pe)) {
                    pesInCgroups.put(cgroup, pesInCgroups.getOrDefault(cgroup, 0) + 1);
                }
            }
        }
        // The JVM knows of CPU quotas, but where a launcher pins each PE it sees only this PE's cores.
        int cores = all.equals(own) ? Runtime.getRuntime().availableProcessors() : all.bitCount();
        return new Machine(pes, cores, pesInCgroups);
    }

    /** How many PEs draw on some memory. A cgroup that had no limit at the start may hold any of them. */
    public int pesSharing(HostMemory.Room room) {
        return pesInCgroups.getOrDefault(room.id(), pes);
    }

    /** Whether PEs outnumber cores. */
    public boolean crowded() {
        return pes > cores;
    }

    static String hostName() {
        return read("/proc/sys/kernel/hostname").text();
    }

    static void describe(Map<String, String> traits) {
        traits.put(ID, read("/proc/sys/kernel/random/boot_id").text());
        traits.put(CGROUPS, cgroupIds(new HostMemory(Path.of("/"))));
        traits.put(AFFINITY, read("/proc/self/status").field("Cpus_allowed:").replace(",", ""));
    }

    /** Reads the kernel's generator directly: starting SecureRandom was measured to add 15 to 20 ms to every job. */
    static byte[] randomBytes(int count) {
        try (InputStream in = new DataInputStream(new FileInputStream("/dev/urandom"))) {
            return in.readNBytes(count);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private static String cgroupIds(HostMemory memory) {
        StringJoiner ids = new StringJoiner(",");
        for (HostMemory.Room room : memory.cgroups()) {
            ids.add(room.id());
        }
        return ids.toString();
    }

    private static String[] cgroups(JobMap map, int pe) {
        return Objects.requireNonNullElse(map.trait(pe, CGROUPS), "").split(",", -1);
    }

    private static BigInteger affinity(JobMap map, int pe) {
        return new BigInteger("0" + Objects.requireNonNullElse(map.trait(pe, AFFINITY), ""), 16);
    }

    private static KernelFile read(String path) {
        try {
            return KernelFile.read(Path.of(path));
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private static SetupException unreadable(IOException e) {
        return new SetupException("cannot read " + e.getMessage() + "; JMCA needs Linux, with /proc and /dev mounted");
    }
}
