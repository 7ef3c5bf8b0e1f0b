package org.jmca.sbgp.ibnet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.sbgp.ibnet.Site.UD;
import static org.jmca.sbgp.ibnet.Site.ib;
import static org.jmca.sbgp.ibnet.Site.port;
import static org.jmca.sbgp.ibnet.Site.roce;
import static org.jmca.spi.sbgp.RdmaPort.Link.INFINIBAND;
import static org.jmca.spi.sbgp.RdmaPort.Link.ROCE_V1;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jmca.component.Declined;
import org.jmca.component.SetupException;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.RdmaPort;
import org.jmca.spi.sbgp.RdmaPort.Method;
import org.jmca.spi.sbgp.Subgroup;
import org.testng.annotations.Test;

@Test
public class PortPairsTest {
    private static final RdmaPort[] THREE = {ib("a:1", "1"), ib("a:2", "2"), ib("b:1", "3")};

    public void twoRailsPairBySubnetAndNotByPosition() throws Declined {
        Site site = new Site("").add(ib("a:1", "1"), ib("b:1", "2")).add(ib("a:1", "2"), ib("b:1", "1"));
        assertThat(site.pairs(0, 1)).containsExactly("0>1", "1>0");
        assertThat(site.pairs(1, 0)).containsExactly("1>0", "0>1");
        assertThat(site.pairs(1, 1)).containsExactly("1>1", "0>0");
    }

    public void aPortServesOnePairOfASubnet() throws Declined {
        RdmaPort[] two = {ib("a:1", "1"), ib("a:2", "1")};
        Site site = new Site("").add("h", "", two).add("h", "", two).add(ib("a:1", "1"));
        assertThat(site.pairs(0, 1)).containsExactly("0>0", "1>1");
        assertThat(site.pairs(0, 2)).containsExactly("0>0");
    }

    public void aPortThatIsDownIsPassedOver() throws Declined {
        Site site = new Site("")
                .add(ib("a:1", "1"), ib("a:2", "2"))
                .add(port("a:1", INFINIBAND, false, "1", List.of(0xffff), UD), ib("a:2", "2"));
        assertThat(site.pairs(1, 0)).containsExactly("1>1");
        assertThat(site.lines()).contains("a:1 is down");
    }

    public void roceMatchesByIpSubnetUnlessRouted() throws Declined {
        for (boolean routed : new boolean[] {false, true}) {
            Site site = new Site("routed=" + routed)
                    .add(roce("r:1", "10.1.0.0/16"), roce("s:1", "10.3.0.0/16"))
                    .add(roce("r:1", "10.2.0.0/16"), roce("s:1", "10.3.0.0/16"))
                    .add(roce("r:1", "fd00:0:0:1:0:0:0:0/64"))
                    .add(port("r:1", ROCE_V1, true, "10.1.0.0/16", List.of(0xffff), UD))
                    .add(port("r:1", ROCE_V1, true, "10.2.0.0/16", List.of(0xffff), UD));
            assertThat(site.pairs(0, 1)).isEqualTo(routed ? List.of("1>1", "0>0") : List.of("1>1"));
            assertThat(site.pairs(0, 2)).isEmpty();
            assertThat(site.pairs(0, 3)).isEmpty();
            assertThat(site.pairs(3, 4)).isEmpty();
        }
    }

    public void thePartitionKeyIsComparedWithoutItsMembershipBit() throws Declined {
        for (String key : List.of("0x12", "0x8012")) {
            Site site = new Site("pkey=" + key)
                    .add(keyed(0xffff, 0x8012))
                    .add(keyed(0xffff, 0x12))
                    .add(keyed(0xffff, 0x8034));
            assertThat(site.at(0).portPairs(1)).containsExactly(new PortPair(0, 0, "ud", 2048, 0x12));
            assertThat(site.pairs(0, 2)).isEmpty();
            assertThat(site.shape()).isEqualTo("[[[0, 1]]]");
        }
    }

    public void withoutAKeyPortsUseTheirFirstFullMembership() throws Declined {
        Site site = new Site("")
                .add(keyed(0x7fff, 0x8012))
                .add(keyed(0x7fff, 0x8012))
                .add(keyed(0x8034, 0x8012));
        assertThat(site.at(0).portPairs(1)).extracting(PortPair::partitionKey).containsExactly(0x12);
        assertThat(site.pairs(0, 2)).isEmpty();
        Site both = new Site("pkey=5").add(keyed(0x0005, 0x8005)).add(keyed(0x0005, 0x8005));
        assertThat(both.pairs(0, 1)).as("a full entry after a limited one").hasSize(1);
    }

    public void activePortsThatFormNoPairAreOneWarning() throws Declined {
        for (boolean warn : new boolean[] {true, false}) {
            Site site = new Site("warn_no_pair=" + warn)
                    .add()
                    .add(keyed(0x7fff))
                    .add(keyed(0x7fff))
                    .add(ib("a:1", "9"));
            for (int pe = 0; pe < 4; pe++) {
                site.at(pe);
            }
            assertThat(site.warnings())
                    .hasSize(warn ? 1 : 0)
                    .allMatch(text ->
                            text.contains("on h1, a:1 is on infiniband 1 pkey 0x7fff as a limited member; on h2"));
        }
        Site quiet = new Site("")
                .add("h", "", ib("a:1", "1"))
                .add("h", "", ib("a:1", "2"))
                .add("g", "if_exclude=a", ib("a:1", "3"));
        quiet.at(0);
        assertThat(quiet.warnings())
                .as("one host, and a port that was ruled out")
                .isEmpty();
    }

    public void theFastestRailComesFirstAndFarSlowerOrForeignOnesAreDropped() throws Declined {
        RdmaPort management = rated(roce("m:1", "10.0.0.0/8"), 25);
        RdmaPort[] ports = {
            management,
            rated(ib("a:1", "1"), 50),
            rated(ib("b:1", "2"), 100),
            rated(ib("c:1", "3"), 200),
            rated(roce("r:1", "11.0.0.0/8"), 200)
        };
        Site site = new Site("")
                .add(ports)
                .add(ports)
                .add(management)
                .add(rated(ib("b:1", "2"), 200), rated(ib("c:1", "3"), 10));
        assertThat(site.pairs(0, 1)).containsExactly("3>3", "2>2").isEqualTo(site.pairs(0, 0));
        assertThat(site.pairs(0, 2)).as("better than none").containsExactly("0>0");
        assertThat(site.pairs(0, 3)).as("the slower end counts").containsExactly("2>0");
    }

    private static RdmaPort rated(RdmaPort port, int gigabits) {
        return new RdmaPort(
                port.device(),
                1,
                port.link(),
                true,
                port.mtu(),
                port.subnet(),
                port.partitionKeys(),
                UD,
                1000 * gigabits);
    }

    public void limitedMembersDoNotReachEachOther() throws Declined {
        Site site = new Site("").add(keyed(0x7fff)).add(keyed(0x7fff)).add(keyed(0xffff));
        assertThat(site.pairs(0, 1)).isEmpty();
        assertThat(site.pairs(1, 2)).hasSize(1);
        assertThat(site.shape()).isEqualTo("[[[0, 2]]]");
    }

    public void aPairTakesTheCommonMethodOfTheHighestPriorityOnEitherSide() throws Declined {
        Site site = new Site("")
                .add(methods(new Method("ud", 20), new Method("cm", 10), new Method("own", 99)))
                .add(methods(new Method("ud", 20), new Method("cm", 30)))
                .add(methods(new Method("other", 50)));
        assertThat(site.at(0).portPairs(1)).extracting(PortPair::method).containsExactly("cm");
        assertThat(site.pairs(0, 2)).isEmpty();
        assertThat(site.shape()).isEqualTo("[[[0, 1]]]");
    }

    public void theMtuIsTheLeastOfTheParameterAndBothPorts() throws Declined {
        RdmaPort narrow = new RdmaPort("a", 1, INFINIBAND, true, 1024, "1", List.of(0xffff), UD);
        List<String> settings = List.of("", "mtu=2k", "mtu=512", "mtu=256B");
        List<Integer> expected = List.of(1024, 1024, 512, 256);
        for (int i = 0; i < settings.size(); i++) {
            Site site = new Site(settings.get(i)).add(ib("a:1", "1")).add(narrow);
            assertThat(site.at(0).portPairs(1)).extracting(PortPair::mtu).containsExactly(expected.get(i));
        }
    }

    public void filtersTakeADeviceOrAPortAndMayDifferByHost() throws Declined {
        Site site = new Site("")
                .add(THREE)
                .add("h1", "if_include=a", THREE)
                .add("h2", "if_include=a:2,b:1", THREE)
                .add("h3", "if_exclude=a", THREE)
                .add("h4", "if_exclude=a:1,b", THREE);
        assertThat(site.pairs(0, 1)).containsExactly("0>0", "1>1");
        assertThat(site.pairs(0, 2)).containsExactly("1>1", "2>2");
        assertThat(site.pairs(0, 3)).containsExactly("2>2");
        assertThat(site.pairs(0, 4)).containsExactly("1>1");
        assertThat(site.pairs(1, 3)).isEmpty();
        assertThat(site.warnings()).singleElement().asString().contains("form no pair", "on h1", "on h3");
    }

    public void badSettingsAreRefused() {
        assertRefused("if_include=a if_exclude=b", "exclude each other");
        assertRefused("if_include=a:0", "counted from 1");
        assertRefused("if_exclude=a:1:2", "device:port");
        assertRefused("mtu=1500", "256, 512, 1k, 2k or 4k");
        assertRefused("pkey=0x10000", "sbgp_ibnet_pkey");
        assertRefused("mode=rack", "node");
    }

    public void aNonexistentInterfaceIsOneWarningForTheJob() throws Declined {
        for (boolean warn : new boolean[] {true, false}) {
            Site site = new Site("if_include=a,b:2 warn_nonexistent_if=" + warn)
                    .add()
                    .add(THREE)
                    .add(ib("a:1", "1"));
            for (int pe = 0; pe < 3; pe++) {
                site.at(pe);
            }
            assertThat(site.warnings())
                    .hasSize(warn ? 1 : 0)
                    .allMatch(
                            text -> text.startsWith("sbgp_ibnet_if_include names b:2, but h1 has only a:1, a:2, b:1"));
        }
    }

    public void theDefaultPrefixIsAWarningOnASecondPortInUse() throws Declined {
        RdmaPort[] ports = {ib("a:1", RdmaPort.DEFAULT_PREFIX), ib("a:2", RdmaPort.DEFAULT_PREFIX)};
        for (String settings : List.of("", "if_exclude=a:2", "warn_default_gid_prefix=false")) {
            Site site = new Site(settings).add(ports).add(ports);
            site.at(0);
            site.at(1);
            assertThat(site.warnings())
                    .hasSize(settings.isEmpty() ? 1 : 0)
                    .allMatch(text -> text.startsWith("the ports a:1, a:2 of h0 have the default subnet prefix"));
        }
    }

    public void itDeclinesWithTheReason() {
        Site bare = new Site("if_include=a").add().add();
        assertThatThrownBy(() -> bare.at(0)).isInstanceOf(Declined.class).hasMessage("no PE has an RDMA port");
        assertThat(bare.warnings()).isEmpty();
        assertThatThrownBy(() -> new Site("pkey=5").add().add(ib("a:1", "1")).at(0))
                .isInstanceOf(Declined.class)
                .hasMessageContaining("a:1 is not in partition 0x5 of sbgp_ibnet_pkey on h1");
    }

    public void onRandomFabricsPairsMirrorAndGroupsAreConnected() throws Declined {
        Random random = new Random(1);
        for (int trial = 0; trial < 60; trial++) {
            Site site = new Site("routed=" + random.nextBoolean()).add(roce("x:1", "10.0.0.0/24"));
            for (int pe = 1; pe < 6; pe++) {
                site.add("h" + random.nextInt(4), "switch=s" + random.nextInt(2), randomPorts(random));
            }
            for (int a = 0; a < 6; a++) {
                for (int b = 0; b <= a; b++) {
                    assertThat(site.at(a).portPairs(b))
                            .map(p -> new PortPair(p.remote(), p.local(), p.method(), p.mtu(), p.partitionKey()))
                            .as("trial %d, PEs %d and %d", trial, a, b)
                            .isEqualTo(site.at(b).portPairs(a));
                }
            }
            for (Subgroup group : site.levels().stream().flatMap(List::stream).toList()) {
                for (int a : group.pes()) {
                    for (int b : group.pes()) {
                        assertThat(a == b || !site.pairs(a, b).isEmpty())
                                .as("trial %d, %s", trial, group)
                                .isTrue();
                    }
                }
            }
        }
    }

    private static RdmaPort[] randomPorts(Random random) {
        return IntStream.rangeClosed(1, random.nextInt(5))
                .mapToObj(number -> port(
                        "x:" + number,
                        RdmaPort.Link.ROCE_V2,
                        random.nextInt(8) > 0,
                        "10.0." + random.nextInt(2) + ".0/24",
                        List.of(random.nextInt(4) > 0 ? 0xffff : 0x7fff),
                        List.of(new Method("m" + random.nextInt(2), 1), new Method("m" + random.nextInt(3), 1))))
                .toArray(RdmaPort[]::new);
    }

    private static void assertRefused(String settings, String text) {
        assertThatThrownBy(() -> new Site(settings).add())
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(text);
    }

    private static RdmaPort keyed(Integer... keys) {
        return port("a:1", INFINIBAND, true, "1", List.of(keys), UD);
    }

    private static RdmaPort methods(Method... methods) {
        return port("a:1", INFINIBAND, true, "1", List.of(0xffff), List.of(methods));
    }
}
