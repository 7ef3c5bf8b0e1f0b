package org.jmca.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.stack.Composition;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** iboffload and ibnet in whole stacks, with real threads. A leak is a warning, which fails the job. */
@Test(timeOut = 120_000)
public class IboffloadTest {
    private static final int COUNT = 5000;

    public void teamsThatStartInOppositeOrdersShareTheSmallestPools() {
        smallest(TestJob.of(4).set("btl", "tcp")).run(IboffloadTest::crossTeams);
        smallest(TestJob.of(5).hosts(pe -> pe).fabric(Fabric.seeded(1).lending()))
                .run(IboffloadTest::crossTeams);
    }

    public void itServesEveryLevelThatIbnetForms() {
        TestJob job = TestJob.of(10)
                .hosts(pe -> pe < 8 ? pe % 2 : pe)
                .fabric(Fabric.seeded(2).ports(host -> List.of(Fabric.port("mlx5_0", 1))))
                .set("bcol", "iboffload")
                .set("sbgp_ibnet_priority", 110);
        for (int pe = 0; pe < 10; pe++) {
            job.set(pe, "sbgp_ibnet_socket", pe / 4).set(pe, "sbgp_ibnet_switch", pe < 8 ? "left" : "right");
        }
        List<Composition.Level> levels = job.call(shmem -> {
                    crossTeams(shmem);
                    return shmem.module(Composition.class).orElseThrow().levels();
                })
                .getFirst();

        assertThat(levels).extracting(Composition.Level::collectives).containsOnly("iboffload");
        assertThat(levels)
                .map(level ->
                        level.groups().stream().map(Subgroup::pes).toList().toString())
                .containsExactly(
                        "[[0, 2], [4, 6], [1, 3], [5, 7]]", "[[0, 4], [1, 5]]", "[[0, 1], [8, 9]]", "[[0, 8]]");
    }

    public void aCollectiveThatAClosedMemberMissesIsAMismatchAndNoCorruption() {
        Outcome outcome = TestJob.of(2).hosts(2).fabric(Fabric.ideal()).attempt(shmem -> {
            Team team = shmem.world().split(0, 0);
            team.sync();
            if (shmem.myPe() == 0) {
                team.close();
                shmem.send(1, new byte[0]);
            } else {
                shmem.receive(0);
                team.sync();
            }
        });
        assertThat(outcome.thrownBy(1).orElseThrow()).hasMessageContainingAll("mismatched collectives", "close()");
    }

    private static TestJob smallest(TestJob job) {
        return job.set("bcol_iboffload_credits", 1)
                .set("bcol_iboffload_free_list_num", 0)
                .set("bcol_iboffload_free_list_max", 1)
                .set("bcol_iboffload_free_list_inc", 1)
                .set("bcol_iboffload_segment_size", "8k")
                .set("bcol_iboffload_eager_limit", "2k");
    }

    /** Odd and even PEs start the same allreduces on three teams in opposite orders, in both kinds of memory. */
    private static void crossTeams(Shmem shmem) {
        int me = shmem.myPe();
        Team world = shmem.world();
        List<Team> teams = List.of(world, world.split(0, -me), world.split(me / 3, 0));
        LongArray symmetric = shmem.allocateLongs(COUNT);
        List<Span<long[]>> sums = List.of(symmetric, Span.of(new long[COUNT]), Span.of(new long[COUNT]));
        Span<long[]> mine = Span.of(LongStream.range(0, COUNT).map(i -> i * me).toArray());
        List<CompletableFuture<Void>> running = new ArrayList<>();
        for (int turn = 0; turn < 3; turn++) {
            int team = me % 2 == 0 ? turn : 2 - turn;
            running.add(teams.get(team).allReduceAsync(sums.get(team), mine, Op.SUM));
        }
        running.forEach(CompletableFuture::join);
        for (int team = 0; team < 3; team++) {
            int total = IntStream.range(0, teams.get(team).size())
                    .map(teams.get(team)::toPe)
                    .sum();
            assertThat(sums.get(team).toArray())
                    .isEqualTo(LongStream.range(0, COUNT).map(i -> i * total).toArray());
        }
    }
}
