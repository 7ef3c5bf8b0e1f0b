package org.jmca.sbgp.ibnet;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jmca.component.Log;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.RdmaPort;

/** Warns of likely mistakes in a job's ports. All PEs produce the same text, which core then prints only once. */
final class PortWarnings {
    /** Each set of ports is compared with only this many others, since every PE does so at start-up. */
    private static final int MAX_COMPARED = 8;

    private PortWarnings() {}

    static void report(Fabric fabric, List<PortSet> portSets) {
        if (fabric.settings.warnDefaultPrefix) {
            defaultPrefix(portSets, fabric.map, fabric.log);
        }
        if (fabric.settings.warnNonexistent) {
            nonexistent(portSets, fabric.map, fabric.log);
        }
        if (fabric.settings.warnNoPair) {
            noPair(fabric, portSets.stream().filter(PortSet::hasActivePort).toList());
        }
    }

    private static void noPair(Fabric fabric, List<PortSet> active) {
        for (int i = 0; i < Math.min(active.size(), MAX_COMPARED); i++) {
            for (PortSet other : active.subList(i, active.size())) {
                if (warnIfUnpaired(fabric, active.get(i).firstPe, other.firstPe)
                        || warnIfUnpaired(fabric, active.get(i).firstPe, other.peElsewhere)
                        || warnIfUnpaired(fabric, active.get(i).peElsewhere, other.firstPe)) {
                    return;
                }
            }
        }
    }

    private static boolean warnIfUnpaired(Fabric fabric, int a, int b) {
        if (a < 0
                || b < 0
                || fabric.map.hostOf(a) == fabric.map.hostOf(b)
                || !fabric.pairs(a, b).isEmpty()) {
            return false;
        }
        fabric.log.warn(
                "two hosts have active RDMA ports that form no pair, so RDMA is not used between them: "
                        + ports(fabric, a) + "; " + ports(fabric, b)
                        + ". A pair needs the same link layer, subnet and partition, with a full member at one end: see sbgp_ibnet_pkey and sbgp_ibnet_routed. If this is intended, set sbgp_ibnet_warn_no_pair=false.");
        return true;
    }

    private static String ports(Fabric fabric, int pe) {
        List<String> parts = new ArrayList<>();
        for (UsablePort port : fabric.portSet(pe).usable) {
            parts.add(port.description().name() + " is on " + port.network(false)
                    + (port.isFullMember() ? "" : " as a limited member"));
        }
        parts.addAll(fabric.portSet(pe).unused);
        return "on " + fabric.map.hostName(pe) + ", " + String.join(", ", parts);
    }

    private static void defaultPrefix(List<PortSet> portSets, JobMap map, Log log) {
        for (PortSet portSet : portSets) {
            List<String> names = portSet.usable.stream()
                    .map(UsablePort::description)
                    .filter(port -> port.link() == RdmaPort.Link.INFINIBAND)
                    .filter(port -> port.subnet().equals(RdmaPort.DEFAULT_PREFIX))
                    .map(RdmaPort::name)
                    .toList();
            if (names.size() > 1) {
                log.warn("the ports " + String.join(", ", names) + " of " + map.hostName(portSet.firstPe)
                        + " have the default subnet prefix " + RdmaPort.DEFAULT_PREFIX
                        + ", so they are taken to be on one fabric. If they are not, connections will fail: give each"
                        + " fabric its own prefix in its subnet manager, or choose ports with sbgp_ibnet_if_include."
                        + " If they are, set sbgp_ibnet_warn_default_gid_prefix=false.");
                return;
            }
        }
    }

    private static void nonexistent(List<PortSet> portSets, JobMap map, Log log) {
        Set<String> reported = new HashSet<>();
        for (PortSet portSet : portSets) {
            List<String> present =
                    portSet.published.stream().map(RdmaPort::name).toList();
            for (String name : portSet.filter.unmatchedNames(portSet.published)) {
                if (!present.isEmpty() && reported.add(name)) {
                    log.warn(portSet.filter.parameter() + " names " + name + ", but " + map.hostName(portSet.firstPe)
                            + " has only " + String.join(", ", present)
                            + ". Correct the name, or set sbgp_ibnet_warn_nonexistent_if=false.");
                }
            }
        }
    }
}
