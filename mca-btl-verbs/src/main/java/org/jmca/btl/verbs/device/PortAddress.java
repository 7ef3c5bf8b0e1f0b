package org.jmca.btl.verbs.device;

import java.util.List;
import java.util.stream.Collectors;

/**
 * The address of a PE's datagram queue pair on one port. It is a detail of the PE's card.
 *
 * @param datagramPair the number of the queue pair that takes requests to connect
 */
public record PortAddress(int lid, Gid gid, int datagramPair) {
    public static final String DETAIL = "btl.verbs.addresses";

    /** Keeps the place of a port that is not active. */
    public static final PortAddress NONE = new PortAddress(0, new Gid(0, 0), 0);

    public static String format(List<PortAddress> addresses) {
        return addresses.stream()
                .map(address -> address.lid + "," + address.gid.hex() + "," + address.datagramPair)
                .collect(Collectors.joining(";"));
    }

    /** Throws an {@link IllegalArgumentException} if the text has no address at that position. */
    public static PortAddress parse(String text, int position) {
        String[] ports = text.split(";", -1);
        String[] fields = (position < ports.length ? ports[position] : "").split(",", -1);
        if (fields.length != 3) {
            throw new IllegalArgumentException("no address of port " + position + " in '" + text + "'");
        }
        return new PortAddress(Integer.parseInt(fields[0]), Gid.parse(fields[1]), Integer.parseInt(fields[2]));
    }
}
