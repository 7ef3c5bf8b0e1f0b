package org.jmca.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jmca.shmem.Blocks;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** Bad input to collectives, and what members hear of it. */
@Test(timeOut = 120_000)
public class RefusalsTest {
    public void badInputThrowsBeforeAnythingIsSent() {
        TestJob.of(2).run(shmem -> {
            Team world = shmem.world();
            Span<long[]> two = Span.of(new long[2]);
            Span<long[]> four = Span.of(new long[4]);
            if (shmem.myPe() == 0) {
                refuses(() -> world.reduceScatter(two, Span.of(new long[5]), Op.SUM), "for each of 2 members");
                refuses(() -> world.reduceScatter(four.slice(0, 2), four, Op.SUM), "overlap");
                refuses(
                        () -> world.reduceScatterAsync(Span.of(new float[1]), Span.of(new float[2]), Op.XOR)
                                .join(),
                        "XOR");
                refuses(() -> world.allGatherAsync(four, Span.of(new long[3])).join(), "for each of 2 members");
                refuses(
                        () -> world.allToAllAsync(Span.of(new long[3]), Span.of(new long[3]))
                                .join(),
                        "equal blocks");
                refuses(() -> world.allToAll(four, new long[] {1}), "a count for each of 2");
                refuses(() -> world.allToAll(four, new long[] {-1, 2}), "negative");
                refuses(() -> world.scatterBlocks(four, new long[] {Long.MAX_VALUE, 2}, 0), "add up to more");
                refuses(() -> world.scatterBlocks(four, null, 0), "the root needs counts");
                refuses(() -> world.scatterBlocks(four, null, 2), "no rank 2");
                refuses(() -> world.concat(four, -1), "no rank -1");
                refuses(() -> world.concat(four, Team.NONE), "comes from Team.NONE; name a rank");
                refuses(() -> world.send(Team.ANY, 0, four), "only a receive or a probe takes Team.ANY");
                refuses(() -> world.rankOf(2), "no PE 2");
            }
            Blocks<long[]> blocks = world.concat(two);
            assertThat(blocks).hasToString("4 longs in 2 blocks");
            refuses(() -> blocks.from(2), "no block from rank 2");
        });
    }

    public void rankOfUndoesToPe() {
        TestJob.of(4).run(shmem -> {
            Team team = shmem.world().split(shmem.myPe() % 2, -shmem.myPe());
            assertThat(team.rankOf(shmem.myPe() % 2)).hasValue(1);
            assertThat(team.rankOf(shmem.myPe() % 2 + 2)).hasValue(0);
            assertThat(team.rankOf(shmem.myPe() ^ 1)).isEmpty();
        });
    }

    /** The source is only claimed to be that long: nothing may read it. */
    @SuppressWarnings("restricted")
    public void aResultThatNoArrayHoldsIsRefusedOnAllMembers() {
        TestJob.of(3).hosts(2).run(shmem -> {
            Team world = shmem.world();
            Span<byte[]> huge = Span.ofBytes(Arena.ofAuto().allocate(8).reinterpret(1L << 30));
            refuses(() -> world.concat(huge), "PE 0 has no room for a result of 3221225472 bytes");
            assertThat(world.concat(Span.of(new byte[] {7})).array()).containsExactly(7, 7, 7);
        });
    }

    /** Every pair of routes meets, on one level, two and three, whichever member is the odd one. */
    public void mismatchesBetweenRoutesReachAllAndLeaveTheTeamUsable() {
        TestJob threeLevels = TestJob.of(6)
                .hosts(pe -> pe / 2)
                .fabric(Fabric.seeded(3).ports(_ -> List.of(Fabric.port("mlx5_0", 1))));
        for (int pe = 0; pe < 6; pe++) {
            threeLevels.set(pe, "sbgp_ibnet_switch", pe < 4 ? "left" : "right");
        }
        for (TestJob job :
                List.of(TestJob.of(3).set("btl", "tcp"), TestJob.of(5).hosts(pe -> pe % 3), threeLevels)) {
            job.run(RefusalsTest::mismatchEveryPair);
        }
    }

    private static void mismatchEveryPair(Shmem shmem) {
        Team world = shmem.world();
        Span<long[]> some = Span.of(new long[200]);
        Span<long[]> many = Span.of(new long[20_000]);
        long[] own = LongStream.range(0, 200).map(i -> i + world.rank()).toArray();
        Span<long[]> all = Span.of(new long[200 * world.size()]);
        List<Runnable> calls = List.of(
                world::sync,
                () -> world.allReduce(some, some, Op.SUM),
                () -> world.allReduce(many, many, Op.SUM),
                () -> world.broadcast(many, 1),
                () -> world.scan(some, some, Op.SUM),
                () -> world.reduce(some, some, Op.SUM, 0),
                () -> world.broadcast(some, 3 % world.size()),
                () -> world.allGather(all, some));
        int odd = 0;
        for (Runnable usual : calls) {
            for (Runnable other : calls) {
                if (!usual.equals(other)) {
                    some.copyFrom(Span.of(own));
                    refuses((odd++ % world.size() == world.rank() ? other : usual)::run, "mismatched collectives");
                    assertThat(some.toArray()).isEqualTo(own);
                }
            }
            long[] ones = new long[200];
            Arrays.fill(ones, 1);
            world.allReduce(some, Span.of(ones), Op.SUM);
            assertThat(some.toArray()).containsOnly(world.size());
        }
    }

    private static void refuses(ThrowingCallable call, String why) {
        assertThatThrownBy(call).hasMessageContaining(why);
    }
}
