package org.jmca.sbgp.ibnet;

import java.util.List;
import java.util.function.Function;
import org.jmca.component.Parameter;
import org.jmca.component.Registrar;

/** The component's parameters. Converters are classes, since a lambda's first use would slow every job's start. */
final class Settings {
    /** How far groups reach. */
    enum Mode {
        ALL,
        NODE
    }

    final Mode mode;
    final int maxGroups;
    final int mtu;
    final int partitionKey;
    final List<String> include;
    final List<String> exclude;
    final boolean routed;
    final int socket;
    final String leafSwitch;
    final boolean warnDefaultPrefix;
    final boolean warnNonexistent;
    final boolean warnNoPair;

    Settings(Registrar registrar) {
        Parameter<List<String>> only = registrar.list("if_include").map(new Interfaces());
        Parameter<List<String>> allBut = registrar.list("if_exclude").map(new Interfaces());
        registrar.exclusive(only, allBut);
        include = only.declare("The only RDMA ports to use, each as device or device:port.");
        exclude = allBut.declare("RDMA ports not to use, each as device or device:port.");
        partitionKey = UsablePort.KEY_MASK
                & registrar
                        .integer("pkey", 0, 0, 0xffff)
                        .declare("The partition to use; its membership bit 0x8000 is ignored. With 0, each port uses"
                                + " the first of which it is a full member.");
        routed = registrar
                .flag("routed", false)
                .jobWide()
                .declare("Whether RoCE v2 ports in different IP subnets reach each other.");
        mtu = registrar
                .size("mtu", 4096, 256, 4096)
                .map(new Mtu())
                .level(4)
                .jobWide()
                .declare("The greatest MTU to use: 256, 512, 1k, 2k or 4k. A path never exceeds its ports' own.");
        mode = registrar
                .choice("mode", Mode.ALL)
                .level(4)
                .jobWide()
                .declare("Whether groups span a fabric (all) or stay inside a host (node).");
        maxGroups = registrar
                .integer("max_sbgps", 100, 0, Integer.MAX_VALUE)
                .level(5)
                .jobWide()
                .declare("The most socket groups in a host, switch groups in a fabric, and fabric groups in a team."
                        + " Where there would be more, there are none.");
        socket = registrar
                .integer("socket", -1, -1, Integer.MAX_VALUE)
                .level(5)
                .declare("This PE's CPU socket. With -1, it is the one that holds all CPUs that the PE may run on.");
        leafSwitch = registrar
                .text("switch", "")
                .level(4)
                .declare("The name of this host's switch. If empty, it comes from SLURM_TOPOLOGY_ADDR.");
        warnDefaultPrefix = registrar
                .flag("warn_default_gid_prefix", true)
                .level(4)
                .declare("Whether to warn when several InfiniBand ports of a host have the default subnet prefix.");
        warnNonexistent = registrar
                .flag("warn_nonexistent_if", true)
                .level(4)
                .declare("Whether to warn when if_include or if_exclude names a port that a host lacks.");
        warnNoPair = registrar
                .flag("warn_no_pair", true)
                .level(4)
                .declare("Whether to warn when two hosts have active RDMA ports, but none that can be connected.");
    }

    private static final class Mtu implements Function<Long, Integer> {
        @Override
        public Integer apply(Long bytes) {
            if (Long.bitCount(bytes) != 1) {
                throw new IllegalArgumentException("expected 256, 512, 1k, 2k or 4k");
            }
            return bytes.intValue();
        }
    }

    private static final class Interfaces implements Function<List<String>, List<String>> {
        @Override
        public List<String> apply(List<String> names) {
            for (String name : names) {
                if (!name.matches("[^:,\\s]+(:[1-9][0-9]{0,2})?")) {
                    throw new IllegalArgumentException(
                            "expected device or device:port, such as mlx5_0,mlx5_1:2, with ports counted from 1");
                }
            }
            return names;
        }
    }
}
