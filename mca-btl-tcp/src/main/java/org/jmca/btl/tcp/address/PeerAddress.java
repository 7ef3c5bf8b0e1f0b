package org.jmca.btl.tcp.address;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;

/** A place where a PE listens, as its card says. */
public record PeerAddress(InetAddress ip, int port, boolean bridge) {
    /** Worse prospects come later. */
    private enum Prospect {
        SAME_SUBNET,
        ROUTED,
        BRIDGE,
        LEADS_BACK_HERE
    }

    public static String encode(List<PeerAddress> addresses) {
        var text = new StringJoiner(",");
        for (PeerAddress address : addresses) {
            text.add(address.ip.getHostAddress() + " " + address.port + (address.bridge ? " b" : " -"));
        }
        return text.toString();
    }

    /** Undoes {@link #encode}, and refuses other text with an {@link IllegalArgumentException}. */
    public static List<PeerAddress> decode(String text) {
        List<PeerAddress> addresses = new ArrayList<>();
        for (String entry : text.split(",", -1)) {
            String[] words = entry.split(" ", -1);
            int port = words.length == 3 ? Integer.parseInt(words[1]) : 0;
            if (port < 1 || port > 65_535) {
                throw new IllegalArgumentException("'" + entry + "' is no address and port");
            }
            addresses.add(new PeerAddress(InetAddress.ofLiteral(words[0]), port, words[2].equals("b")));
        }
        return addresses;
    }

    /** Puts the addresses most likely to work first, and otherwise keeps the peer's order. */
    public static List<PeerAddress> inOrder(List<PeerAddress> addresses, List<LocalAddress> own, boolean sameHost) {
        List<PeerAddress> ordered = new ArrayList<>(addresses);
        ordered.sort(Comparator.comparing(address -> address.prospect(own, sameHost)));
        return ordered;
    }

    private Prospect prospect(List<LocalAddress> own, boolean sameHost) {
        boolean nearby = false;
        boolean ours = ip.isLoopbackAddress();
        for (LocalAddress local : own) {
            nearby |= local.subnet().contains(ip);
            ours |= local.ip().equals(ip);
        }
        if (ours && !sameHost) {
            return Prospect.LEADS_BACK_HERE;
        }
        if (bridge) {
            return Prospect.BRIDGE;
        }
        return nearby ? Prospect.SAME_SUBNET : Prospect.ROUTED;
    }

    @Override
    public String toString() {
        return (ip instanceof Inet6Address ? "[" + ip.getHostAddress() + "]" : ip.getHostAddress()) + ":" + port;
    }
}
