package org.jmca.btl.verbs.device;

import java.net.Inet4Address;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jmca.spi.sbgp.RdmaPort;

/**
 * An entry of a port's GID table.
 *
 * @param networkInterface on RoCE, the interface that has the address, or else empty
 * @param subnet as in {@link RdmaPort#subnet}
 */
record GidEntry(int index, Gid gid, RdmaPort.Link link, String networkInterface, String subnet) {
    private static final Comparator<GidEntry> BEST_FIRST = Comparator.comparing(
                    (GidEntry entry) -> entry.link == RdmaPort.Link.ROCE_V1)
            .thenComparing(entry -> !(entry.gid.ip() instanceof Inet4Address))
            .thenComparingInt(GidEntry::index);

    /** Picks the entry to use. The order of a RoCE table differs from host to host, so no fixed index would do. */
    static Optional<GidEntry> choose(List<GidEntry> table, Settings settings) {
        return table.stream().filter(entry -> entry.suits(settings)).min(BEST_FIRST);
    }

    private boolean suits(Settings settings) {
        if (settings.gidIndex() != Settings.ANY_GID) {
            return index == settings.gidIndex();
        }
        if (link == RdmaPort.Link.INFINIBAND) {
            return index == 0;
        }
        // Every Ethernet port has a link-local address in the same subnet, which says nothing of who reaches whom.
        return !gid.ip().isLinkLocalAddress()
                && (settings.gidInterfaces().isEmpty()
                        || settings.gidInterfaces().contains(networkInterface));
    }
}
