package org.jmca.sbgp.ibnet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jmca.spi.sbgp.RdmaPort;

/** The published and usable ports, shared by all PEs with equal ports and an equal filter. Compared by identity. */
final class PortSet {
    /** The lowest PE that has these ports. */
    final int firstPe;

    /** A PE with these ports on another host than {@link #firstPe}, or -1. */
    int peElsewhere = -1;

    final PortFilter filter;
    final List<RdmaPort> published;

    /** Fastest first, and then by subnet, so that all peers' first pairs to a PE tend to meet in one port. */
    final List<UsablePort> usable = new ArrayList<>();

    /** Why each of the other ports is not used. */
    final List<String> unused = new ArrayList<>();

    PortSet(int firstPe, List<RdmaPort> published, PortFilter filter) {
        this.firstPe = firstPe;
        this.published = published;
        this.filter = filter;
        for (int position = 0; position < published.size(); position++) {
            classify(position, published.get(position));
        }
        usable.sort(
                Comparator.comparingInt((UsablePort port) -> -port.description().speed())
                        .thenComparing(port -> port.network(false)));
    }

    /** Whether the user would expect RDMA here. */
    boolean hasActivePort() {
        return published.stream().anyMatch(port -> port.active() && filter.admits(port));
    }

    private void classify(int position, RdmaPort description) {
        UsablePort port = UsablePort.inPartition(position, description, filter.partitionKey());
        if (!filter.admits(description)) {
            unused.add(description.name() + " is ruled out by " + filter.parameter());
        } else if (!description.active()) {
            unused.add(description.name() + " is down");
        } else if (port == null) {
            unused.add(description.name() + " is not in partition 0x" + Integer.toHexString(filter.partitionKey())
                    + " of sbgp_ibnet_pkey");
        } else if (description.methods().isEmpty()) {
            unused.add(description.name() + " has no connection method");
        } else {
            usable.add(port);
        }
    }
}
