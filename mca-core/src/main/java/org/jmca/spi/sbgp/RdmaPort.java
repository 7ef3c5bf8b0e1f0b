package org.jmca.spi.sbgp;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.JobMap;

/**
 * One port of an RDMA adapter, as a transport describes it to the subgroupers. It holds nothing that is unique to a
 * port, such as its address, so that hosts which are wired alike share one entry in the job map.
 *
 * @param device the adapter's name, such as {@code mlx5_0}
 * @param number the port's number on its adapter, from 1
 * @param link what it speaks; only ports of the same link can be connected
 * @param active whether it is up and has an address; no other port may be chosen
 * @param mtu its active MTU, in bytes
 * @param subnet on InfiniBand the subnet prefix, as 16 lower-case hexadecimal digits; on RoCE the IP subnet of the
 *     address in use, such as {@code 10.1.0.0/16} or {@code fd00:0:0:1:0:0:0:0/64}. Equal subnets have equal text. It
 *     is empty if the port has no address.
 * @param partitionKeys the valid entries of its partition table, in order and with their membership bits
 * @param methods the ways in which it can set up a connection
 * @param speed its link's rate in Mbit/s, or 0 if that is unknown
 */
public record RdmaPort(
        String device,
        int number,
        Link link,
        boolean active,
        int mtu,
        String subnet,
        List<Integer> partitionKeys,
        List<Method> methods,
        int speed) {
    /** The trait that holds a PE's ports. PEs with equal values have equal ports. */
    public static final String TRAIT = "btl.rdma_ports";

    /** The subnet of an InfiniBand fabric that nobody has given a prefix of its own. */
    public static final String DEFAULT_PREFIX = "fe80000000000000";

    /** The link layer. */
    public enum Link {
        /** InfiniBand, addressed by LID. */
        INFINIBAND,
        /** RoCE in Ethernet frames, which no router forwards. */
        ROCE_V1,
        /** RoCE in UDP packets, which can be routed between subnets of one IP version. */
        ROCE_V2
    }

    /**
     * A way of setting up a connection. A pair of ports needs one in common.
     *
     * @param name what {@link PortPair#method} calls it
     * @param priority the higher, the better
     */
    public record Method(String name, int priority) {}

    /** Copies the lists. */
    public RdmaPort {
        partitionKeys = List.copyOf(partitionKeys);
        methods = List.copyOf(methods);
    }

    /** A port of unknown speed. */
    public RdmaPort(
            String device,
            int number,
            Link link,
            boolean active,
            int mtu,
            String subnet,
            List<Integer> partitionKeys,
            List<Method> methods) {
        this(device, number, link, active, mtu, subnet, partitionKeys, methods, 0);
    }

    /** The name that users know it by: {@code device:number}. */
    public String name() {
        return device + ":" + number;
    }

    /** Tells the job this PE's ports. {@link PortPair} refers to them by their positions in this list. */
    public static void publish(Card card, List<RdmaPort> ports) {
        StringJoiner text = new StringJoiner(";");
        for (RdmaPort port : ports) {
            text.add(port.encode());
        }
        card.setTrait(TRAIT, text.toString());
    }

    /** The ports that a PE has published, if any. Each call parses the {@link #TRAIT} anew. */
    public static List<RdmaPort> of(JobMap map, int pe) {
        String text = map.trait(pe, TRAIT);
        List<RdmaPort> ports = new ArrayList<>();
        for (String port : split(text == null ? "" : text, ";")) {
            ports.add(decode(port));
        }
        return List.copyOf(ports);
    }

    private String encode() {
        StringJoiner keys = new StringJoiner("+");
        for (int key : partitionKeys) {
            keys.add(Integer.toHexString(key));
        }
        StringJoiner ways = new StringJoiner("/");
        for (Method method : methods) {
            ways.add(escape(method.name()) + "=" + method.priority());
        }
        return String.join(
                ",",
                escape(device),
                Integer.toString(number),
                link.name(),
                Boolean.toString(active),
                Integer.toString(mtu),
                escape(subnet),
                keys.toString(),
                ways.toString(),
                Integer.toString(speed));
    }

    private static RdmaPort decode(String text) {
        List<String> fields = split(text, ",");
        List<Integer> keys = new ArrayList<>();
        for (String key : split(fields.get(6), "\\+")) {
            keys.add(Integer.parseUnsignedInt(key, 16));
        }
        List<Method> methods = new ArrayList<>();
        for (String method : split(fields.get(7), "/")) {
            List<String> parts = split(method, "=");
            methods.add(new Method(unescape(parts.get(0)), Integer.parseInt(parts.get(1))));
        }
        return new RdmaPort(
                unescape(fields.get(0)),
                Integer.parseInt(fields.get(1)),
                Link.valueOf(fields.get(2)),
                Boolean.parseBoolean(fields.get(3)),
                Integer.parseInt(fields.get(4)),
                unescape(fields.get(5)),
                keys,
                methods,
                Integer.parseInt(fields.get(8)));
    }

    private static List<String> split(String text, String separator) {
        return text.isEmpty() ? List.of() : List.of(text.split(separator, -1));
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }

    private static String unescape(String text) {
        return URLDecoder.decode(text, StandardCharsets.UTF_8);
    }
}
