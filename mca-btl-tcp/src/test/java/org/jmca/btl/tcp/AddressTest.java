package org.jmca.btl.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jmca.btl.tcp.address.InterfacePattern;
import org.jmca.btl.tcp.address.Interfaces;
import org.jmca.btl.tcp.address.LocalAddress;
import org.jmca.btl.tcp.address.PeerAddress;
import org.jmca.btl.tcp.address.Subnet;
import org.jmca.component.Declined;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.fixtures.FakeJob;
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

    private static LocalAddress local(String name, String subnet, boolean bridge) {
        return new LocalAddress(name, Subnet.parse(subnet), bridge);
    }

    private static PeerAddress peer(String ip, boolean bridge) {
        return new PeerAddress(InetAddress.ofLiteral(ip), 5000, bridge);
    }

    private static List<Integer> choose(List<String> include, List<String> exclude, boolean singleMachine, Log log)
            throws Declined {
        return Interfaces.choose(
                        HOST,
                        InterfacePattern.parseAll(include),
                        InterfacePattern.parseAll(exclude),
                        singleMachine,
                        log)
                .stream()
                .map(HOST::indexOf)
                .toList();
    }

    public void interfacesAreChosenByNameOrSubnet() throws Declined {
        var log = FakeJob.onOneHost(1).pe(0);
        List<String> none = List.of();
        assertThat(choose(none, none, false, log)).containsExactly(0, 1, 3);
        assertThat(choose(List.of("fd00::/8", "eth0", "127.0.0.1"), none, true, log))
                .containsExactly(3, 1, 2);
        assertThat(choose(none, List.of("docker0", "10.1.15.0/20"), false, log)).containsExactly(3);
        assertThat(choose(none, List.of("docker0", "10.1.16.0/20"), false, log)).containsExactly(1, 3);
        assertThat(choose(none, List.of("docker0", "eth0"), false, log)).containsExactly(2, 4);
        assertThat(choose(none, List.of("127.0.0.0/8"), true, log)).containsExactly(4);
        assertThat(log.warnings).isEmpty();

        assertThatThrownBy(() -> choose(List.of("ib0"), none, false, log))
                .isInstanceOf(Declined.class)
                .hasMessageContainingAll("btl_tcp_if_include", "eth0 10.1.2.3/20");
        assertThat(log.warnings).singleElement().asString().contains("'ib0'", "[docker0, eth0, lo]");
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
            Throwable thrown = catchThrowable(() -> PeerAddress.decode(corrupt.toString())
                    .forEach(address -> new InetSocketAddress(address.ip(), address.port())));
            assertThat(thrown == null || thrown instanceof IllegalArgumentException)
                    .as("%s: %s", corrupt, thrown)
                    .isTrue();
        }
    }

    public void badValuesNameTheParameterAndWhatIsAllowed() {
        for (String range : List.of("0-5", "9-8", "1-65536", "5000-", "-5", "many")) {
            assertThat(whyUnusable("port_range=" + range)).contains("port_range", "1 to 65535");
        }
        for (String subnet : List.of("10.0.0.0/33", "10.0.0.300", "eth0/8", "fd00::/x", "10.0.0.0/")) {
            assertThat(whyUnusable("if_include=" + subnet)).contains("if_include", "no subnet");
        }
        assertThat(whyUnusable("if_include=lo if_exclude=eth0")).contains("exclude each other");
        assertThat(whyUnusable("congestion_control=none")).contains("congestion_control", "refuses", "use system");
    }

    private static String whyUnusable(String settings) {
        try (FakeJob job = FakeJob.onOneHost(2).setAll("btl_tcp", settings)) {
            Throwable refusal = catchThrowable(() -> job.pe(0).open(new TcpComponent()));
            assertThat(refusal).isInstanceOfAny(Declined.class, SetupException.class);
            assertThat(job.pe(0).card).isEmpty();
            return refusal.getMessage();
        }
    }

    public void aJobOnOneMachineListensOnLoopbackAndAJobOfOneNotAtAll() {
        try (Pes pair = new Pes(2);
                Pes alone = new Pes(1)) {
            assertThat(pair.get(0).addresses())
                    .singleElement()
                    .matches(address -> address.ip().isLoopbackAddress());
            assertThat(alone.job.pe(0).card).isEmpty();
        }
    }

    public void aPeDoesNotListenOnLoopbackIfEitherFilterLeavesItOut() {
        for (String settings : List.of("if_include=127.0.0.0/8", "if_exclude=absent0")) {
            try (Pes pes = new Pes(2, settings)) {
                assertThat(pes.get(0).addresses())
                        .extracting(PeerAddress::ip)
                        .contains(InetAddress.ofLiteral("127.0.0.1"));
            }
        }
        assertThat(whyUnusable("if_include=absent0")).contains("btl_tcp_if_include", "leaves no address");
        assertThat(whyUnusable("if_exclude=lo")).contains("btl_tcp_if_exclude", "leaves no loopback address");
    }

    public void portsComeFromTheRange() {
        try (Pes pes = new Pes(2, "port_range=21700-21799")) {
            int taken = pes.get(0).addresses().getFirst().port();
            assertThat(taken).isBetween(21_700, 21_799);
            assertThat(pes.get(1).addresses().getFirst().port()).isBetween(taken + 1, 21_799);
            assertThat(whyUnusable("port_range=" + taken)).contains("btl_tcp_port_range " + taken, "widen");
        }
    }

    public void ipv6Works() throws IOException {
        if (NetworkInterface.getByInetAddress(InetAddress.ofLiteral("::1")) == null) {
            throw new SkipException("this machine has no IPv6 loopback address");
        }
        try (Pes pes = Pes.connected("if_exclude=0.0.0.0/0")) {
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
            pes.get(1).advertise(addresses);
            pes.get(0).send(1, 7);
            Pes.pollUntil(pes.get(0).transport()::drained, pes.get(0), pes.get(1), pes.get(2), otherJob.get(1));
            assertThat(pes.get(1).received()).containsExactly(7L);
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
            pes.get(1).advertise(List.of(bridge, wrong));
            pes.get(0).send(1, 7);
            Pes.pollUntil(() -> !pes.failures().isEmpty(), pes.get(0), pes.get(2));
            assertThat(pes.failures())
                    .singleElement()
                    .asString()
                    .contains("PE 1", "tried " + wrong + " (something else listens there), " + closed + " (");
        }
    }
}
