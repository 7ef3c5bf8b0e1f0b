package org.jmca.semantics;

import static org.jmca.semantics.Settings.both;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.jmca.cli.Effort;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.semantics.Semantics;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The semantic checks on PEs that are threads. {@code -Dmcatest.seeds=FIRST-LAST} chooses the fabric's seeds. */
public class InProcessTest {
    private static final String[] COLLECTIVES = {
        "scalars", "reductions", "copies", "floating", "async", "teams", "mismatches", "progress"
    };

    @DataProvider
    public Object[] algorithms() {
        return Settings.ALGORITHMS.toArray();
    }

    @Test(dataProvider = "algorithms")
    public void withEachAlgorithmForced(Map<String, String> algorithms) {
        run(TestJob.of(5), both(algorithms, Settings.SMALL_PIECES), 1, COLLECTIVES);
    }

    @Test
    public void withPoolsAndCreditsAtTheirSmallest() {
        run(TestJob.of(5).hosts(3), both(Settings.SCARCE, Settings.SMALL_PIECES), 2);
    }

    @Test
    public void onOnePe() {
        run(TestJob.of(1), Settings.NONE, 6);
    }

    @Test
    public void onTcpAlone() {
        run(TestJob.of(2), Settings.TCP, 7);
    }

    @Test
    public void withNothingInline() {
        run(TestJob.of(4).hosts(2), Settings.NO_INLINE, 3, COLLECTIVES);
    }

    @Test
    public void withIboffloadOnEveryLevel() {
        run(TestJob.of(5).hosts(2), Settings.IBOFFLOAD_ONLY, 4, COLLECTIVES);
    }

    @Test
    public void onHostsWhoseRanksAreNotConsecutive() {
        run(TestJob.of(6).hosts(pe -> pe % 3 % 2), Settings.RELAYS, 5);
    }

    @DataProvider
    public Object[] fewSeeds() {
        return seeds(System.getProperty("mcatest.seeds", "1-6"));
    }

    @DataProvider
    public Object[] manySeeds() {
        return Effort.sample(6, seeds("7-42"));
    }

    private static Object[] seeds(String range) {
        List<String> ends = List.of(range.split("-", -1));
        return LongStream.rangeClosed(Long.parseLong(ends.getFirst()), Long.parseLong(ends.getLast()))
                .boxed()
                .toArray();
    }

    /** Six seeds in a row cover each kind of fabric with and without relays; the seed chooses all else too. */
    @Test(dataProvider = "fewSeeds")
    public void onTheSimulatedFabric(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int nPes = random.nextInt(3, 7);
        int hosts = random.nextInt(2, nPes + 1);
        boolean dealtInTurn = random.nextBoolean();
        TestJob job = TestJob.of(nPes).hosts(pe -> dealtInTurn ? pe % hosts : pe * hosts / nPes);
        Fabric fabric = Fabric.seeded(seed);
        Map<String, String> settings = seed % 2 == 0 ? Settings.RELAYS : Settings.NONE;
        if (seed % 3 != 0) {
            fabric.deviceAtomics();
            settings = both(settings, seed % 3 == 1 ? Settings.DEVICE_ATOMICS : Settings.NONE);
        }
        if (random.nextBoolean()) {
            fabric.lending();
        }
        if (random.nextBoolean()) {
            fabric.ports(_ -> List.of(Fabric.port("sim0", 1), Fabric.port("sim1", 2)));
        }
        var algorithms = Settings.ALGORITHMS.get(random.nextInt(Settings.ALGORITHMS.size()));
        for (var option : List.of(Settings.SCARCE, Settings.SMALL_PIECES, Settings.NO_INLINE, algorithms)) {
            settings = random.nextInt(3) == 0 ? both(settings, option) : settings;
        }
        run(job.fabric(fabric), settings, seed);
    }

    @Test(groups = "system", dataProvider = "manySeeds")
    public void onTheSimulatedFabricWithManySeeds(long seed) {
        onTheSimulatedFabric(seed);
    }

    private static void run(TestJob job, Map<String, String> settings, long seed, String... checks) {
        settings.forEach(job::set);
        job.timeout(Duration.ofMinutes(3)).run(new Semantics(seed, 1, checks));
    }
}
