package org.jmca.bcol.iboffload.engine;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.fixtures.Packet;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

@Test(timeOut = 120_000)
public class AlgorithmTest {
    private static final String SMALLEST = "credits=1 free_list_num=0 free_list_max=1 free_list_inc=1";
    private static final List<String> RESOURCES = List.of(
            "large_size=512",
            SMALLEST + " eager_limit=128 segment_size=512 max_frag_size=96 k_nomial_radix=3",
            SMALLEST + " max_pipeline_depth=1 k_nomial_radix=2 can_use_user_buffers=false segment_size=2k",
            "credits=2 eager_limit=8 segment_size=800 max_pipeline_depth=64 max_frag_size=200");
    private static final Reduction DOUBLE_SUM = new Reduction(ElementType.DOUBLE, Operator.SUM);

    @DataProvider
    Object[][] algorithms() {
        return new Object[][] {
            {"barrier", List.of(Settings.Barrier.values())},
            {"broadcast", List.of(Settings.Broadcast.values())},
            {"allreduce", List.of(Settings.AllReduce.values())},
            {"reduce", List.of(Settings.Reduce.values())},
            {"scan", List.of(Settings.Scan.values())},
            {"gather", List.of(Settings.Gather.values())},
            {"alltoall", List.of(Settings.AllToAll.values())}
        };
    }

    @Test(dataProvider = "algorithms", timeOut = 120_000)
    public void eachAlgorithmMatchesTheModelAtEverySize(String step, List<?> algorithms) {
        long seed = Long.getLong("seed", 0);
        for (Object algorithm : algorithms) {
            for (String resources : RESOURCES) {
                for (int size : new int[] {2, 3, 4, 5, 6, 7, 8, 9, 13}) {
                    Cluster cluster = new Cluster(size, step + "_algorithm=" + algorithm + " " + resources, seed++);
                    Script script = new Script(cluster, cluster.world());
                    for (int count : new int[] {0, 1, 7, 333, 40}) {
                        script.add(step, count);
                    }
                    finish(cluster, List.of(script));
                }
            }
        }
    }

    @Test(dataProvider = "algorithms", timeOut = 120_000)
    public void forcingAnAlgorithmChangesTheMessages(String step, List<?> algorithms) {
        Set<List<String>> patterns = new HashSet<>();
        List<?> forced =
                algorithms.stream().filter(a -> !a.toString().equals("AUTO")).toList();
        for (Object algorithm : forced) {
            patterns.add(pattern(step, 40, step + "_algorithm=" + algorithm));
        }
        assertThat(patterns).hasSameSizeAs(forced);
    }

    @DataProvider
    Object[][] crossovers() {
        return new Object[][] {
            {"broadcast", "k_nomial", "scatter_allgather"},
            {"allreduce", "recursive_doubling", "reduce_scatter_allgather"},
            {"reduce", "k_nomial", "reduce_scatter_gather"},
            {"scan", "recursive_doubling", "chain"},
            {"gather", "k_nomial", "direct"}
        };
    }

    @Test(dataProvider = "crossovers", timeOut = 120_000)
    public void autoChangesOverAtTheLargeSize(String step, String small, String large) {
        assertThat(pattern(step, 40, "")).isEqualTo(pattern(step, 40, step + "_algorithm=" + small));
        assertThat(pattern(step, 40, "large_size=16"))
                .isEqualTo(pattern(step, 40, "large_size=16 " + step + "_algorithm=" + large));
    }

    public void smallAllToAllTalksToFewPeersAndLargeToAll() {
        assertThat(mostPeers(32, "", "alltoall", 8)).isEqualTo(5);
        assertThat(mostPeers(32, "large_size=64", "alltoall", 8)).isGreaterThan(20);
    }

    public void theRadixShapesTheTrees() {
        assertThat(mostPeers(16, "k_nomial_radix=2", "broadcast", 8)).isEqualTo(4);
        assertThat(mostPeers(16, "k_nomial_radix=16", "broadcast", 8)).isEqualTo(15);
    }

    public void exchangesGrowWithTheLogarithm() {
        for (int log : new int[] {4, 7, 10}) {
            Cluster cluster = new Cluster(1 << log, "free_list_num=1", log);
            for (Cluster.Member member : cluster.world()) {
                member.then(group -> group.exchange(new Envelope()));
            }
            cluster.run();
            assertThat(cluster.sent).hasSize(log * cluster.engines.size());
            assertThat(mostPeers(cluster)).isEqualTo(log);
        }
    }

    public void largeAllReduceMovesTheFewestBytesAtAnySize() {
        for (int size = 2; size <= 9; size++) {
            Cluster cluster = new Cluster(size, "large_size=0", size);
            finish(cluster, List.of(new Script(cluster, cluster.world()).add("allreduce", 200 * size)));
            assertThat(cluster.sent.stream()
                            .filter(m -> m.from() == 0)
                            .mapToInt(Packet::length)
                            .sum())
                    .isEqualTo(2 * 800 * (size - 1));
        }
    }

    public void overlappingTeamsShareTheSmallestPoolsWithoutDeadlock() {
        for (int seed = 0; seed < 24; seed++) {
            Cluster cluster = new Cluster(6, RESOURCES.get(seed % RESOURCES.size()), seed);
            List<Script> scripts = new ArrayList<>();
            for (long id = 1; id <= 4; id++) {
                List<Integer> pes =
                        new ArrayList<>(IntStream.range(0, 6).boxed().toList());
                Collections.shuffle(pes, cluster.random);
                List<Cluster.Member> team = cluster.team(id << 40, pes.subList(0, 2 + cluster.random.nextInt(5)));
                scripts.add(new Script(cluster, team).addAll(3).addAll(300));
            }
            finish(cluster, scripts);
        }
    }

    public void stepsBesideTheirExchangesSurviveMismatches() {
        for (int seed = 0; seed < 64; seed++) {
            Cluster cluster = new Cluster(2 + seed % 7, RESOURCES.get(seed % RESOURCES.size()), seed);
            Script script = new Script(cluster, cluster.world()).besideExchanges();
            for (int count : new int[] {2, 300, 20}) {
                script.addMismatch(count).addMismatch(count).add("allreduce", count);
                script.addMismatch(count).addAll(count);
            }
            finish(cluster, List.of(script));
        }
    }

    public void allMembersGetTheSameBitsWhateverTheTiming() {
        for (String settings : List.of(
                "",
                "barrier_algorithm=k_nomial allreduce_algorithm=reduce_scatter_allgather eager_limit=8",
                "barrier_algorithm=k_nomial k_nomial_radix=3 eager_limit=8",
                "barrier_algorithm=fan_in_out")) {
            for (int size = 2; size <= 10; size++) {
                Set<List<Double>> results = new HashSet<>(roundedSums(new Cluster(size, settings, 1)));
                results.addAll(roundedSums(new Cluster(size, settings, 2)));
                assertThat(results).as("%d PEs, %s", size, settings).hasSize(1);
            }
        }
    }

    public void aMismatchReachesAllThoughEnvelopesDifferInSize() {
        for (Settings.Barrier barrier : Settings.Barrier.values()) {
            Cluster cluster = new Cluster(7, "barrier_algorithm=" + barrier, 1);
            List<Envelope> envelopes = new ArrayList<>();
            for (Cluster.Member member : cluster.world()) {
                Envelope envelope = new Envelope();
                boolean odd = envelopes.size() == 5;
                envelope.begin(odd ? 2 : 1, 0, envelopes.size(), DOUBLE_SUM);
                envelope.carry(odd ? Envelope.MAX_PAYLOAD : 0);
                envelopes.add(envelope);
                member.then(group -> group.exchange(envelope));
            }
            cluster.run();
            assertThat(envelopes).extracting(Envelope::mismatch).containsOnly(new Envelope.Call(2, 0, 5));
        }
    }

    /** Each member's results of an exchange and an allreduce of doubles whose sum depends on the order. */
    private static List<List<Double>> roundedSums(Cluster cluster) {
        List<MemorySegment> results = new ArrayList<>();
        for (Cluster.Member member : cluster.world()) {
            int index = results.size() / 2;
            MemorySegment data = MemorySegment.ofArray(
                    new Random(index).doubles(32).map(Math::tan).toArray());
            Envelope envelope = new Envelope();
            envelope.begin(1, 1, index, DOUBLE_SUM);
            envelope.carry((int) data.byteSize());
            results.add(envelope.payload().asSlice(0, data.byteSize()).copyFrom(data));
            results.add(data);
            member.then(group -> group.exchange(envelope));
            member.then(group -> group.allReduce(data, data, DOUBLE_SUM));
        }
        cluster.run();
        return IntStream.range(0, results.size() / 2)
                .mapToObj(i -> results.subList(2 * i, 2 * i + 2).stream()
                        .flatMapToDouble(memory -> Arrays.stream(memory.toArray(JAVA_DOUBLE)))
                        .boxed()
                        .toList())
                .toList();
    }

    private static List<String> pattern(String step, int count, String settings) {
        Cluster cluster = new Cluster(7, settings, 1);
        finish(cluster, List.of(new Script(cluster, cluster.world()).add(step, count)));
        return cluster.sent.stream()
                .filter(message -> !Messages.isOn(message, Queue.CREDIT))
                .map(message -> message.from() + ">" + message.to() + ":" + message.length())
                .sorted()
                .toList();
    }

    private static int mostPeers(int size, String settings, String step, int count) {
        Cluster cluster = new Cluster(size, settings, 1);
        finish(cluster, List.of(new Script(cluster, cluster.world()).add(step, count)));
        return mostPeers(cluster);
    }

    private static int mostPeers(Cluster cluster) {
        return cluster.sent.stream()
                .filter(message -> !Messages.isOn(message, Queue.CREDIT))
                .collect(Collectors.groupingBy(Packet::from, Collectors.mapping(Packet::to, Collectors.toSet())))
                .values()
                .stream()
                .mapToInt(Set::size)
                .max()
                .orElseThrow();
    }

    private static void finish(Cluster cluster, List<Script> scripts) {
        cluster.run();
        scripts.forEach(Script::check);
        cluster.close();
    }
}
