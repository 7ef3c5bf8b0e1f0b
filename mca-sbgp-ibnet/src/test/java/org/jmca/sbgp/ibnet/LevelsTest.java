package org.jmca.sbgp.ibnet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jmca.sbgp.ibnet.Site.ib;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jmca.component.Declined;
import org.jmca.spi.sbgp.RdmaPort;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;
import org.testng.annotations.Test;

@Test
public class LevelsTest {
    private static final RdmaPort ONE = ib("a:1", "1");
    private static final RdmaPort TWO = ib("b:1", "2");

    public void twoSubnetsAreTwoGroupsAndAPeWithoutPortsIsInNone() throws Declined {
        Site site = new Site("").add(ONE).add(TWO).add().add(ONE).add(TWO).add(TWO);
        assertThat(site.shape()).isEqualTo("[[[1, 4, 5], [0, 3]]]");
    }

    public void aLeaderOnBothSubnetsJoinsThem() throws Declined {
        Site site = new Site("").add(ONE, TWO).add(ONE).add(ONE).add(TWO);
        assertThat(site.shape()).isEqualTo("[[[0, 1, 2]], [[0, 3]]]");
        assertThat(ids(site)).doesNotHaveDuplicates();
    }

    public void theLabelAndTheLogShowIdDutiesAndConnectionGroups() throws Declined {
        Site site = new Site("socket=0 switch=s").add(ONE, TWO).add(ONE, TWO).add(ONE);
        String label = "fabric (group 101; PE 0 is socket+node+switch+fabric leader; connection groups: "
                + "a:1 on infiniband 1 pkey 0x7fff, b:1 on infiniband 2 pkey 0x7fff to 1 of 2 peers)";
        assertThat(site.levels()).containsExactly(List.of(new Subgroup(label, List.of(0, 1, 2))));
        assertThat(site.lines()).containsExactly(label);
    }

    public void levelsGoFromSocketsToTheFabricThoughRanksAreDealtRound() throws Declined {
        Site site = dealt("");
        assertThat(site.shape())
                .isEqualTo("[[[0, 8], [4, 12], [1, 9], [5, 13], [2, 10], [6, 14], [3, 11], [7, 15]], "
                        + "[[0, 4], [1, 5], [2, 6], [3, 7]], [[0, 2], [1, 3]], [[0, 1]]]");
        assertThat(site.levels())
                .extracting(level -> level.getLast().label().replaceAll("; conn.*", ""))
                .containsExactly(
                        "socket 1 of h3 (group 115; PE 7 is socket leader",
                        "node h3 (group 107; PE 3 is socket+node leader",
                        "switch s1 (group 103; PE 1 is socket+node+switch leader",
                        "fabric (group 101; PE 0 is socket+node+switch+fabric leader");
    }

    public void theNodeModeStaysInsideHostsButStillPairsPorts() throws Declined {
        Site site = dealt("mode=node");
        assertThat(site.levels()).hasSize(2);
        assertThat(site.pairs(0, 1)).hasSize(1);
    }

    public void levelsWithTooManyGroupsAreLeftOut() throws Declined {
        assertThat(dealt("max_sbgps=2").levels()).hasSize(4);
        assertThat(dealt("max_sbgps=1").shape()).endsWith("[3, 7, 11, 15]], [[0, 1, 2, 3]]]");
        assertThat(new Site("max_sbgps=1").add(ONE).add(ONE).add(TWO).add(TWO).levels())
                .isEmpty();
    }

    public void allPesGiveTheSameAnswerInTheTeamsOrder() throws Declined {
        Site site = dealt("");
        List<Integer> team = List.of(7, 2, 5, 0);
        List<Subgroup> groups = site.at(0).group(team);
        assertThat(groups).extracting(Subgroup::pes).containsExactly(List.of(7, 5), List.of(2, 0));
        assertThat(site.at(15).group(team)).isEqualTo(groups);
    }

    @Test(timeOut = 60_000)
    public void aThousandHostsShareOneAnswer() throws Declined {
        Site site = new Site("");
        for (int pe = 0; pe < 2048; pe++) {
            site.add("h" + pe / 2, "switch=s" + pe / 64, ONE, TWO);
        }
        assertThat(site.levels()).extracting(List::size).containsExactly(1024, 32, 1);
        assertThat(ids(site)).doesNotHaveDuplicates();
        Subgrouper first = site.at(0);
        for (int pe = 1; pe < 2048; pe++) {
            assertThat(first.portPairs(pe)).hasSize(2).isSameAs(first.portPairs(1));
        }
    }

    public void theSwitchIsSlurmsLeafUnlessItIsGiven() {
        Site site = new Site("");
        site.environment = slurm("top.leaf.n1.example.org", "switch.switch.node");
        site.add(ONE).add("h1", "switch=mine", ONE);
        site.environment = slurm("n2.example.org", "node");
        site.add(ONE);
        assertThat(Stream.of(0, 1, 2).map(pe -> site.job.trait(pe, Locality.SWITCH)))
                .containsExactly("leaf", "mine", null);
    }

    public void theSocketIsTheOneThatHoldsAllAllowedCpus() throws IOException {
        Site site = new Site("");
        site.root = Files.createTempDirectory("ibnet");
        try {
            for (int cpu = 0; cpu < 8; cpu++) {
                write(site.root, "sys/devices/system/cpu/cpu" + cpu + "/topology/physical_package_id", cpu / 4 + "\n");
            }
            assertThat(socket(site, "0-3", "")).as("without an adapter").isNull();
            Files.createDirectories(site.root.resolve("sys/class/infiniband"));
            assertThat(socket(site, "0-3", "")).isEqualTo("0");
            assertThat(socket(site, "4,6-15", "")).isEqualTo("1");
            assertThat(socket(site, "3-4", "")).isNull();
            assertThat(socket(site, "3-4", "socket=5")).isEqualTo("5");
            assertThat(socket(site, "junk", "")).isNull();
            assertThat(site.lines()).singleElement().asString().contains("sbgp_ibnet_socket");
        } finally {
            try (Stream<Path> files = Files.walk(site.root)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private static String socket(Site site, String cpus, String settings) throws IOException {
        write(site.root, "proc/self/status", "Name:\tjava\nCpus_allowed:\tff\nCpus_allowed_list:\t" + cpus + "\n");
        return site.add("h", settings, ONE).job.trait(site.job.nPes() - 1, Locality.SOCKET);
    }

    private static void write(Path root, String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text);
    }

    private static Map<String, String> slurm(String address, String pattern) {
        return Map.of("SLURM_TOPOLOGY_ADDR", address, "SLURM_TOPOLOGY_ADDR_PATTERN", pattern);
    }

    /** Sixteen PEs, dealt round four hosts with two sockets each, under two switches. */
    private static Site dealt(String settings) {
        Site site = new Site(settings);
        for (int pe = 0; pe < 16; pe++) {
            site.add("h" + pe % 4, "socket=" + pe / 4 % 2 + " switch=s" + pe % 2, ONE);
        }
        return site;
    }

    private static List<String> ids(Site site) throws Declined {
        return site.levels().stream()
                .flatMap(List::stream)
                .map(group -> group.label().replaceAll(".*\\(group (\\d+);.*", "$1"))
                .toList();
    }
}
