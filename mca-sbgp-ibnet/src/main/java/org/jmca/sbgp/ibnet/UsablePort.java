package org.jmca.sbgp.ibnet;

import java.util.Locale;
import org.jmca.spi.sbgp.RdmaPort;
import org.jspecify.annotations.Nullable;

/**
 * A port that its PE may use.
 *
 * @param position its place among those that the PE published
 * @param key its entry of the partition table, with the membership bit
 * @param keyChosen whether the user named the partition
 */
record UsablePort(int position, RdmaPort description, int key, boolean keyChosen) {
    static final int KEY_MASK = 0x7fff;

    private static final int FULL_MEMBER = 0x8000;
    private static final int DEFAULT_KEY = 0xffff;

    /** The port in the wanted partition, or in its first one for 0. It is null if the port is no member. */
    static @Nullable UsablePort inPartition(int position, RdmaPort port, int wanted) {
        if (wanted == 0) {
            int first = port.partitionKeys().isEmpty()
                    ? DEFAULT_KEY
                    : port.partitionKeys().getFirst();
            return new UsablePort(position, port, first, false);
        }
        for (int key : port.partitionKeys()) {
            if ((key & KEY_MASK) == wanted) {
                return new UsablePort(position, port, key, true);
            }
        }
        return null;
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
