package org.jmca.btl.tcp.address;

import java.net.InetAddress;

/** The IPv4 or IPv6 addresses that share their first {@code prefix} bits with {@code address}. */
public record Subnet(InetAddress address, int prefix) {
    public Subnet {
        if (prefix < 0 || prefix > bits(address)) {
            throw new IllegalArgumentException("a prefix has 0 to " + bits(address) + " bits");
        }
    }

    /** Reads CIDR notation, or a single address. It never asks a name server. */
    public static Subnet parse(String text) {
        int slash = text.indexOf('/');
        InetAddress address = InetAddress.ofLiteral(slash < 0 ? text : text.substring(0, slash));
        return new Subnet(address, slash < 0 ? bits(address) : Integer.parseInt(text.substring(slash + 1)));
    }

    boolean contains(InetAddress other) {
        byte[] ours = address.getAddress();
        byte[] theirs = other.getAddress();
        if (ours.length != theirs.length) {
            return false;
        }
        for (int bit = 0; bit < prefix; bit++) {
            if (((ours[bit / 8] ^ theirs[bit / 8]) & (0x80 >> (bit % 8))) != 0) {
                return false;
            }
        }
        return true;
    }

    private static int bits(InetAddress address) {
        return address.getAddress().length * Byte.SIZE;
    }

    @Override
    public String toString() {
        return address.getHostAddress() + "/" + prefix;
    }
}
