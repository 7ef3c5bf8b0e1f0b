package org.jmca.btl.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jmca.component.Declined;
import org.jmca.component.Log;
import org.jmca.spi.btl.Transport;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Where PEs listen, and how they find each other. */
@Test(timeOut = 60_000)
public class AddressTest {
    private static final List<LocalAddress> HOST = List.of(
            local("docker0", "172.17.0.1/16", true),
            local("eth0", "10.1.2.3/20", false),
            local("lo", "127.0.0.1/8", false),
            local("eth0", "fd00::3/64", false),
            local("lo", "::1/128", false));

    private static final class Warnings implements Log {
        final List<String> texts = new ArrayList<>();

        @Override
        public boolean enabled(int verbosity) {
            return false;
        }

        @Override
        public void log(int verbosity, String message) {}

        @Override
        public void warn(String message) {
            texts.add(message);
        }
    }

    private static LocalAddress local(String name, String subnet, boolean bridge) {
        return new LocalAddress(name, Subnet.parse(subnet), bridge);
    }

    private static PeerAddress peer(String ip, boolean bridge) {
        return new PeerAddress(InetAddress.ofLiteral(ip), 5000, bridge);
    }

    private static List<Integer> choose(List<String> include, List<String> exclude, boolean singleMachine, Log log)
            throws Declined {
        var settings = new Settings(
                InterfacePattern.parseAll(include),
                InterfacePattern.parseAll(exclude),
                PortRange.ANY,
                Duration.ZERO,
                Congestion.SYSTEM,
                0,
                0,
                0,
                0);
        return Interfaces.choose(HOST, settings, singleMachine, log).stream()
                .map(HOST::indexOf)
                .toList();
    }

    public void interfacesAreChosenByNameOrSubnet() throws Declined {
        var log = new Warnings();
        List<String> none = List.of();
        assertThat(choose(none, none, false, log)).containsExactly(0, 1, 3);
        assertThat(choose(List.of("fd00::/8", "eth0", "127.0.0.1"), none, true, log))
                .containsExactly(3, 1, 2);
        assertThat(choose(none, List.of("docker0", "10.1.15.0/20"), false, log)).containsExactly(3);
        assertThat(choose(none, List.of("docker0", "10.1.16.0/20"), false, log)).containsExactly(1, 3);
        assertThat(choose(none, List.of("docker0", "eth0"), false, log)).containsExactly(2, 4);
        assertThat(choose(none, List.of("127.0.0.0/8"), true, log)).containsExactly(4);
        assertThat(log.texts).isEmpty();

        assertThatThrownBy(() -> choose(List.of("ib0"), none, false, log))
                .isInstanceOf(Declined.class)
                .hasMessageContainingAll("btl_tcp_if_include", "eth0 10.1.2.3/20");
        assertThat(log.texts).singleElement().asString().contains("'ib0'", "[docker0, eth0, lo]");
    }

    public void likelyAddressesComeFirstAndBridgesLast() {
        PeerAddress ourBridge = peer("172.17.0.1", true);
        PeerAddress bridge = peer("172.18.0.1", true);
        PeerAddress routed = peer("10.9.0.1", false);
        PeerAddress near = peer("10.1.2.4", false);
        PeerAddress near6 = peer("fd00::4", false);
        assertThat(PeerAddress.inOrder(List.of(ourBridge, bridge, routed, near6, near), HOST, false))
                .containsExactly(near6, near, routed, bridge, ourBridge);
    }

    public void corruptCardsAreRefusedOrStillAddresses() {
        List<PeerAddress> addresses = List.of(peer("10.1.2.4", false), peer("fd00::4", true));
        String text = PeerAddress.encode(addresses);
        assertThat(PeerAddress.decode(text)).isEqualTo(addresses);
        var random = new Random(2);
        for (int round = 0; round < 2_000; round++) {
            var corrupt = new StringBuilder(text.substring(0, 1 + random.nextInt(text.length())));
            corrupt.setCharAt(random.nextInt(corrupt.length()), (char) random.nextInt(' ', 'g'));
            Throwable thrown =
                    catchThrowable(() -> PeerAddress.decode(corrupt.toString()).forEach(PeerAddress::socketAddress));
            assertThat(thrown == null || thrown instanceof IllegalArgumentException)
                    .as("%s: %s", corrupt, thrown)
                    .isTrue();
        }
    }

    public void badValuesNameTheParameterAndWhatIsAllowed() {
        for (String range : List.of("0-5", "9-8", "1-65536", "5000-", "-5", "many")) {
            try (var pe = new Pe(0, 2, "port_range", range)) {
                assertThat(pe.selector.problems()).singleElement().asString().contains("port_range", "1 to 65535");
            }
        }
        for (String subnet : List.of("10.0.0.0/33", "10.0.0.300", "eth0/8", "fd00::/x", "10.0.0.0/")) {
            try (var pe = new Pe(0, 2, "if_include", subnet)) {
                assertThat(pe.selector.problems()).singleElement().asString().contains("if_include", "no subnet");
            }
        }
        try (var pe = new Pe(0, 2, "if_include", "lo", "if_exclude", "eth0")) {
            assertThat(whyUnusable(pe)).contains("exclude each other");
        }
    }

    private static String whyUnusable(Pe pe) {
        return pe.selector.problems() + pe.selector.whyNone(Transport.FRAMEWORK);
    }

    public void aJobOnOneMachineListensOnLoopbackAndAJobOfOneNotAtAll() {
        try (var pe = new Pe(0, 2);
                var alone = new Pe(0, 1)) {
            assertThat(pe.addresses())
                    .singleElement()
                    .matches(address -> address.ip().isLoopbackAddress());
            assertThat(alone.card).isEmpty();
        }
    }

    public void aPeDoesNotListenOnLoopbackIfEitherFilterLeavesItOut() {
        try (var included = new Pe(0, 2, "if_include", "127.0.0.0/8");
                var notIncluded = new Pe(0, 2, "if_include", "absent0");
                var notExcluded = new Pe(0, 2, "if_exclude", "absent0");
                var excluded = new Pe(0, 2, "if_exclude", "lo")) {
            assertThat(included.addresses()).extracting(PeerAddress::ip).contains(InetAddress.ofLiteral("127.0.0.1"));
            assertThat(notIncluded.card).isEmpty();
            assertThat(whyUnusable(notIncluded)).contains("btl_tcp_if_include leaves no address");

            assertThat(notExcluded.addresses())
                    .extracting(PeerAddress::ip)
                    .contains(InetAddress.ofLiteral("127.0.0.1"));
            assertThat(excluded.card).isEmpty();
            assertThat(whyUnusable(excluded)).contains("btl_tcp_if_exclude leaves no loopback address");
        }
    }

    public void portsComeFromTheRange() {
        try (var first = new Pe(0, 3, "port_range", "21700-21799");
                var second = new Pe(1, 3, "port_range", "21700-21799")) {
            int taken = first.addresses().getFirst().port();
            assertThat(taken).isBetween(21_700, 21_799);
            assertThat(second.addresses().getFirst().port()).isBetween(taken + 1, 21_799);
            try (var third = new Pe(2, 3, "port_range", "" + taken)) {
                assertThat(whyUnusable(third)).contains("btl_tcp_port_range " + taken, "widen");
            }
        }
    }

    public void ipv6Works() throws IOException {
        if (NetworkInterface.getByInetAddress(InetAddress.ofLiteral("::1")) == null) {
            throw new SkipException("this machine has no IPv6 loopback address");
        }
        try (Pes pes = Pes.connected("if_exclude", "0.0.0.0/0")) {
            assertThat(pes.get(1).addresses()).singleElement().asString().startsWith("[0:0:0:0:0:0:0:1]:");
        }
    }

    public void wrongAndSilentAddressesArePassedOver() {
        try (Pes pes = new Pes(3);
                Pes otherJob = new Pes(2)) {
            List<PeerAddress> addresses = new ArrayList<>(otherJob.get(1).addresses());
            addresses.addAll(pes.get(2).addresses());
            addresses.addAll(otherJob.get(0).addresses());
            addresses.addAll(pes.get(1).addresses());
            pes.get(1).card.put(Pe.ADDRESSES, PeerAddress.encode(addresses));
            pes.get(0).send(1, 7);
            Pes.pollUntil(pes.get(0).transport::drained, pes.get(0), pes.get(1), pes.get(2), otherJob.get(1));
            assertThat(pes.get(1).received).containsExactly(7L);
            assertThat(pes.failures()).isEmpty();
            assertThat(otherJob.failures()).isEmpty();
        }
    }

    public void theAddressesTriedAreListedInOrder() {
        try (Pes pes = new Pes(3)) {
            PeerAddress closed = pes.get(1).addresses().getFirst();
            PeerAddress wrong = pes.get(2).addresses().getFirst();
            pes.get(1).close();
            var bridge = new PeerAddress(closed.ip(), closed.port(), true);
            pes.get(1).card.put(Pe.ADDRESSES, PeerAddress.encode(List.of(bridge, wrong)));
            pes.get(0).send(1, 7);
            Pes.pollUntil(() -> !pes.failures().isEmpty(), pes.get(0), pes.get(2));
            assertThat(pes.failures())
                    .singleElement()
                    .asString()
                    .contains("PE 1", "tried " + wrong + " (something else listens there), " + closed + " (");
        }
    }
}
