package org.jmca.sbgp.ibnet;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jmca.component.Log;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.RdmaPort;

/** Warns of likely mistakes in a job's ports. All PEs produce the same text, which core then prints only once. */
final class PortWarnings {
    private PortWarnings() {}

    static void report(List<PortSet> portSets, JobMap map, Settings settings, Log log) {
        if (settings.warnDefaultPrefix) {
            defaultPrefix(portSets, map, log);
        }
        if (settings.warnNonexistent) {
            nonexistent(portSets, map, log);
        }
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
