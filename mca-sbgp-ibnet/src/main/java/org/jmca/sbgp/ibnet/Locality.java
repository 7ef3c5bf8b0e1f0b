package org.jmca.sbgp.ibnet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.KernelFile;
import org.jspecify.annotations.Nullable;

/** Finds and publishes a PE's socket and switch. What is unknown is not published. */
final class Locality {
    static final String SOCKET = "sbgp.ibnet.socket";
    static final String SWITCH = "sbgp.ibnet.switch";

    private Locality() {}

    static void publish(Card card, Settings settings, Context context, Path root) {
        String socket = settings.socket >= 0 ? Integer.toString(settings.socket) : boundSocket(root, context.log());
        if (socket != null) {
            card.setTrait(SOCKET, socket);
        }
        String leaf = settings.leafSwitch.isEmpty() ? slurmSwitch(context.environment()) : settings.leafSwitch;
        if (leaf != null) {
            card.setTrait(SWITCH, leaf);
        }
    }

    /** Slurm lists the switches from the top one down, and then the node, whose name may have dots too. */
    private static @Nullable String slurmSwitch(Map<String, String> environment) {
        String address = environment.get("SLURM_TOPOLOGY_ADDR");
        String pattern = environment.get("SLURM_TOPOLOGY_ADDR_PATTERN");
        if (address == null || pattern == null) {
            return null;
        }
        String[] names = address.split("\\.", -1);
        String[] kinds = pattern.split("\\.", -1);
        String leaf = null;
        for (int i = 0; i < Math.min(names.length, kinds.length); i++) {
            leaf = kinds[i].equals("switch") && !names[i].isEmpty() ? names[i] : leaf;
        }
        return leaf;
    }

    private static @Nullable String boundSocket(Path root, Log log) {
        if (!Files.exists(root.resolve("sys/class/infiniband"))) {
            return null; // Most hosts have no adapter, and should not pay for reading a file per CPU.
        }
        try {
            return onlySocket(
                    root, KernelFile.read(root.resolve("proc/self/status")).field("Cpus_allowed_list:"));
        } catch (IOException | NumberFormatException e) {
            log.log(Log.INFO, "cannot tell this PE's socket, which sbgp_ibnet_socket can give: " + e);
            return null;
        }
    }

    /** The socket of CPUs such as {@code 0-3,8}, or null if they are on several. */
    private static @Nullable String onlySocket(Path root, String cpus) throws IOException {
        Set<String> sockets = new TreeSet<>();
        for (String range : cpus.split(",", -1)) {
            String[] ends = range.split("-", -1);
            int last = Integer.parseInt(ends[ends.length - 1]);
            for (int cpu = Integer.parseInt(ends[0]); cpu <= last && sockets.size() < 2; cpu++) {
                Path topology = root.resolve("sys/devices/system/cpu/cpu" + cpu + "/topology");
                if (Files.exists(topology)) { // The mask may hold CPUs that are offline.
                    sockets.add(Files.readString(topology.resolve("physical_package_id"))
                            .strip());
                }
            }
        }
        return sockets.size() == 1 ? sockets.iterator().next() : null;
    }
}
