package org.jmca.btl.tcp.address;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * An address of one of this host's interfaces.
 *
 * @param bridge whether the interface probably leads only to this host's containers or virtual machines
 */
public record LocalAddress(String interfaceName, Subnet subnet, boolean bridge) {
    public static LocalAddress loopback() {
        InetAddress ip = InetAddress.getLoopbackAddress();
        return new LocalAddress("lo", new Subnet(ip, ip instanceof Inet6Address ? 128 : 8), false);
    }

    /** The addresses of the interfaces that are up, IPv4 first. Link-local IPv6 ones mean nothing to other hosts. */
    public static List<LocalAddress> scan() throws SocketException, UnknownHostException {
        List<LocalAddress> found = new ArrayList<>();
        for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            for (InterfaceAddress entry : device.getInterfaceAddresses()) {
                InetAddress unscoped =
                        InetAddress.getByAddress(entry.getAddress().getAddress());
                if (device.isUp() && !(unscoped instanceof Inet6Address && unscoped.isLinkLocalAddress())) {
                    var subnet = new Subnet(unscoped, entry.getNetworkPrefixLength());
                    found.add(new LocalAddress(device.getName(), subnet, isBridge(device.getName())));
                }
            }
        }
        found.sort(Comparator.comparing((LocalAddress local) -> local.ip() instanceof Inet6Address)
                .thenComparing(LocalAddress::interfaceName));
        return found;
    }

    private static boolean isBridge(String name) {
        return Stream.of("docker", "br-", "virbr", "podman", "cni", "flannel", "lxc", "lxd", "vmnet", "vboxnet")
                        .anyMatch(name::startsWith)
                || Files.isDirectory(Path.of("/sys/class/net", name, "bridge"));
    }

    public InetAddress ip() {
        return subnet.address();
    }

    @Override
    public String toString() {
        return interfaceName + " " + subnet;
    }
}
