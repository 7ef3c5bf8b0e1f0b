package org.jmca.btl.verbs.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jmca.spi.sbgp.RdmaPort.Link.ROCE_V1;
import static org.jmca.spi.sbgp.RdmaPort.Link.ROCE_V2;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;
import org.jmca.spi.sbgp.RdmaPort;
import org.testng.annotations.Test;

public class GidEntryTest {
    private static final List<GidEntry> TABLE = List.of(
            entry(0, "fe80::1", ROCE_V1, "eth0"),
            entry(1, "fe80::1", ROCE_V2, "eth0"),
            entry(2, "fd00::1", ROCE_V1, "eth0"),
            entry(3, "fd00::1", ROCE_V2, "eth0"),
            entry(4, "10.1.0.7", ROCE_V1, "eth0"),
            entry(5, "10.1.0.7", ROCE_V2, "eth0"),
            entry(9, "10.2.0.7", ROCE_V2, "eth0.5"));

    @Test
    public void prefersRoceV2AndThenIpv4() {
        assertThat(choose(TABLE, Map.of())).contains(5);
        assertThat(choose(TABLE.reversed(), Map.of())).contains(5);
        assertThat(choose(TABLE.subList(0, 5), Map.of())).contains(3);
        assertThat(choose(TABLE.subList(0, 3), Map.of())).contains(2);
    }

    @Test
    public void aLinkLocalAddressServesOnlyOnRequest() {
        assertThat(choose(TABLE.subList(0, 2), Map.of())).isEmpty();
        assertThat(choose(TABLE, Map.of("gid_index", 1))).contains(1);
    }

    @Test
    public void settingsOverrideTheChoice() {
        assertThat(choose(TABLE, Map.of("gid_interfaces", "eth0.5"))).contains(9);
        assertThat(choose(TABLE, Map.of("gid_interfaces", "eth1"))).isEmpty();
        assertThat(choose(TABLE, Map.of("gid_index", 7))).isEmpty();
    }

    @Test
    public void subnetsDropTheHostsBits() {
        assertThat(gid("10.1.255.7").subnet(20)).isEqualTo("10.1.240.0/20");
        assertThat(gid("10.1.255.7").subnet(32)).isEqualTo("10.1.255.7/32");
        assertThat(gid("fd00:0:0:1::9").subnet(64)).isEqualTo("fd00:0:0:1:0:0:0:0/64");
    }

    private static Optional<Integer> choose(List<GidEntry> table, Map<String, ?> settings) {
        FakePe pe = FakeJob.onOneHost(1).pe(0);
        settings.forEach((name, value) -> pe.set("btl_verbs_" + name, value));
        return GidEntry.choose(table, pe.declare("btl_verbs", Settings::declare))
                .map(GidEntry::index);
    }

    private static GidEntry entry(int index, String ip, RdmaPort.Link link, String networkInterface) {
        return new GidEntry(index, gid(ip), link, networkInterface, "");
    }

    private static Gid gid(String ip) {
        ByteBuffer bytes = ByteBuffer.wrap(InetAddress.ofLiteral(ip).getAddress());
        return bytes.capacity() == 4
                ? new Gid(0, 0xffff00000000L | Integer.toUnsignedLong(bytes.getInt()))
                : new Gid(bytes.getLong(), bytes.getLong());
    }
}
