package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.shmem.Op;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.RdmaPort;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** The contract of an sbgp component. */
public abstract class SubgrouperContract extends ComponentContract<Subgrouper> {
    private static final int PES = 7;

    /** For subclasses. */
    protected SubgrouperContract() {}

    /** By default the PEs are dealt in turn onto three hosts, each with a port on each of two subnets. */
    @Override
    protected TestJob job(int nPes) {
        return TestJob.of(nPes)
                .hosts(pe -> pe % 3)
                .fabric(Fabric.ideal().ports(_ -> List.of(Fabric.port("sim0", 1), Fabric.port("sim1", 2))));
    }

    /** Groups are disjoint and made of candidates, and every PE gets the same ones whenever it asks. */
    @Test
    public void formsTheSameDisjointGroupsEverywhere() {
        Map<List<Integer>, List<Subgroup>> firstAnswers = new ConcurrentHashMap<>();
        run(PES, pe -> {
            List<List<Integer>> questions = questions(pe.all());
            Collections.shuffle(questions, new Random(pe.me));
            for (List<Integer> candidates : questions) {
                List<Subgroup> groups = pe.module.group(candidates);
                Set<Integer> ungrouped = new HashSet<>(candidates);
                groups.forEach(group -> group.pes()
                        .forEach(member -> assertTrue(
                                ungrouped.remove(member), groups + " are not disjoint groups of " + candidates)));
                assertEquals(groups, firstAnswers.computeIfAbsent(candidates, _ -> groups), "groups of " + candidates);
            }
        });
    }

    private static List<List<Integer>> questions(List<Integer> all) {
        Random random = new Random(1);
        List<List<Integer>> questions = new ArrayList<>(List.of(all, all, all.reversed()));
        for (int i = 0; i < 100; i++) {
            List<Integer> shuffled = new ArrayList<>(all);
            Collections.shuffle(shuffled, random);
            questions.add(List.copyOf(shuffled.subList(0, random.nextInt(2, all.size() + 1))));
        }
        return questions;
    }

    /** If it names port pairs, they are of active ports, and the peer has their mirror images in the same order. */
    @Test
    public void mirrorsPortPairs() {
        Map<List<Integer>, List<PortPair>> pairs = new ConcurrentHashMap<>();
        run(PES, pe -> {
            List<RdmaPort> ports = RdmaPort.of(pe.service(JobMap.class), pe.me);
            for (int peer : pe.all()) {
                List<PortPair> toPeer = pe.module.portPairs(peer);
                toPeer.forEach(pair -> assertTrue(ports.get(pair.local()).active(), pair + " uses an active port"));
                pairs.put(List.of(pe.me, peer), toPeer);
            }
        });
        pairs.forEach((ends, seen) -> assertEquals(
                pairs.get(ends.reversed()),
                seen.stream()
                        .map(it -> new PortPair(it.remote(), it.local(), it.method(), it.mtu(), it.partitionKey()))
                        .toList(),
                "the pairs between " + ends));
        skipUnless(pairs.values().stream().anyMatch(seen -> !seen.isEmpty()), "it names no port pairs");
    }

    /** Its levels serve teams whose order is not the world's. */
    @Test
    public void servesSplitTeams() {
        run(PES, pe -> {
            try (Team team = pe.shmem.world().split(pe.me % 4 == 1 ? 1 : 0, pe.me * 5 % PES)) {
                long[] members = new long[team.size()];
                team.allGather(Span.of(members), Span.of(new long[] {pe.me}));
                for (int rank = 0; rank < team.size(); rank++) {
                    assertEquals(members[rank], team.toPe(rank), "the PE of rank " + rank);
                }
                assertEquals(team.allReduce(1, Op.SUM), team.size(), "the number of members");
            }
        });
    }
}
