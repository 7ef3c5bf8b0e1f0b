package org.jmca.sbgp.ibnet;

import java.util.List;
import java.util.Locale;
import org.jmca.spi.sbgp.RdmaPort;
import org.jspecify.annotations.Nullable;

/**
 * A port that its PE may use.
 *
 * @param position its place among those that the PE published
 * @param key its entry of the partition table, with the membership bit
 */
record UsablePort(int position, RdmaPort description, int key) {
    static final int KEY_MASK = 0x7fff;

    private static final int FULL_MEMBER = 0x8000;
    private static final int DEFAULT_KEY = 0xffff;

    /**
     * The port in the wanted partition, or null if it is no member. For 0 any partition will do. The first entry with
     * full membership is preferred, since two limited members cannot reach each other.
     */
    static @Nullable UsablePort inPartition(int position, RdmaPort port, int wanted) {
        List<Integer> table =
                port.partitionKeys().isEmpty() && wanted == 0 ? List.of(DEFAULT_KEY) : port.partitionKeys();
        UsablePort limited = null;
        for (int key : table) {
            UsablePort member = new UsablePort(position, port, key);
            if (wanted != 0 && member.partition() != wanted) {
                continue;
            }
            if (member.isFullMember()) {
                return member;
            }
            limited = limited == null ? member : limited;
        }
        return limited;
    }

    int partition() {
        return key & KEY_MASK;
    }

    /** Limited members of a partition reach only its full members. */
    boolean isFullMember() {
        return (key & FULL_MEMBER) != 0;
    }

    /** Names its link layer, subnet and partition. Only ports with equal names can be connected. */
    String network(boolean routed) {
        String link = description.link().name().toLowerCase(Locale.ROOT);
        String reach = routed && description.link() == RdmaPort.Link.ROCE_V2
                ? (description.subnet().contains(":") ? "routed IPv6" : "routed IPv4")
                : description.subnet();
        return link + " " + reach + " pkey 0x" + Integer.toHexString(partition());
    }
}
