package org.jmca.btl.verbs.device;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** A port's 128-bit global address. On RoCE it is an IPv6 address, or an IPv4 address mapped to one. */
public record Gid(long prefix, long interfaceId) {
    public static Gid parse(String text) {
        if (text.length() != 32) {
            throw new IllegalArgumentException("not a GID: " + text);
        }
        return new Gid(HexFormat.fromHexDigitsToLong(text, 0, 16), HexFormat.fromHexDigitsToLong(text, 16, 32));
    }

    String hex() {
        return HexFormat.of().formatHex(bytes());
    }

    InetAddress ip() {
        return address(bytes());
    }

    /** The IP subnet that it lies in, in CIDR notation. */
    String subnet(int prefixLength) {
        byte[] network = ip().getAddress();
        for (int bit = prefixLength; bit < Byte.SIZE * network.length; bit++) {
            network[bit / Byte.SIZE] &= (byte) ~(0x80 >> (bit % Byte.SIZE));
        }
        return address(network).getHostAddress() + "/" + prefixLength;
    }

    private byte[] bytes() {
        return ByteBuffer.allocate(16).putLong(prefix).putLong(interfaceId).array();
    }

    private static InetAddress address(byte[] bytes) {
        try {
            return InetAddress.getByAddress(bytes);
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException(wrongLength);
        }
    }
}
