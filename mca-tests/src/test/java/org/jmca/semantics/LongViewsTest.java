package org.jmca.semantics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** Strided views that are longer than the buffers they pass through. The semantic suite has the short ones. */
@Test(timeOut = 120_000)
public class LongViewsTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int PES = 3;
    private static final int BLOCK = 45_000;

    /** A little more than the MiB that a collective packs at once. */
    private static final int LENGTH = PES * BLOCK;

    /** One member at a time passes views, and all get what they get from arrays. */
    public void collectivesAgreeWithThoseOnArrays() {
        TestJob.of(PES).hosts(2).run(shmem -> {
            long[] source = new SplittableRandom(shmem.myPe()).longs(LENGTH).toArray();
            LongArray matrix = shmem.allocateLongs(3L * LENGTH);
            Span<long[]> left = matrix.strided(0, 3, LENGTH);
            Span<long[]> right = matrix.strided(1, 3, LENGTH);
            left.copyFrom(Span.of(source));
            int turn = 0;
            for (var call : collectives(shmem.world()).entrySet()) {
                long[] expected = new long[LENGTH];
                call.getValue().accept(Span.of(expected), Span.of(source));
                boolean views = turn++ % PES == shmem.myPe();
                Span<long[]> result = views ? right : Span.of(new long[LENGTH]);
                result.copyFrom(Span.of(new long[LENGTH]));

                call.getValue().accept(result, views ? left : Span.of(source));

                assertThat(Arrays.mismatch(result.toArray(), expected))
                        .as(call.getKey())
                        .isEqualTo(-1);
            }
            assertThat(Arrays.mismatch(matrix.strided(2, 3, LENGTH).toArray(), new long[LENGTH]))
                    .isEqualTo(-1);
        });
    }

    private static Map<String, BiConsumer<Span<long[]>, Span<long[]>>> collectives(Team team) {
        long[] counts = {BLOCK / 2, 0, BLOCK + team.rank()};
        long[] even = {BLOCK, BLOCK, BLOCK};
        Map<String, BiConsumer<Span<long[]>, Span<long[]>>> calls = new LinkedHashMap<>();
        calls.put("allReduce", (to, from) -> team.allReduce(to, from, Op.SUM));
        calls.put("reduce", (to, from) -> team.reduce(to, from, Op.SUM, 1));
        calls.put("exclusiveScan", (to, from) -> team.exclusiveScan(to, from, Op.MIN));
        calls.put("in place", (to, from) -> {
            to.copyFrom(from);
            team.scan(to.slice(0, LENGTH), to, Op.SUM);
        });
        calls.put("gather", (to, from) -> team.gather(to, from.slice(1, BLOCK), 1));
        calls.put("scatter", (to, from) -> team.scatter(to.slice(1, BLOCK), from, 2));
        calls.put(
                "broadcast",
                (to, from) ->
                        team.broadcastAsync(team.rank() == 1 ? from : to, 1).join());
        calls.put(
                "allGather",
                (to, from) -> team.allGatherAsync(to, from.slice(1, BLOCK)).join());
        calls.put("allToAll", team::allToAll);
        calls.put(
                "reduceScatter",
                (to, from) -> team.reduceScatterAsync(to.slice(1, BLOCK), from, Op.XOR)
                        .join());
        calls.put("concat", (to, from) -> team.concat(to, from.slice(0, counts[team.rank()])));
        calls.put(
                "uneven",
                (to, from) -> team.allToAll(to, from, team.rank() == 0 ? new long[] {1, LENGTH - 1, 0} : counts));
        calls.put("new concat", (to, from) -> to.copyFrom(team.concat(from).from(0)));
        calls.put(
                "concat at root",
                (to, from) -> fill(to, team.concat(from, 2).from(1).toArray()));
        calls.put("scatterBlocks", (to, from) -> fill(to, team.scatterBlocks(from, counts, 2)));
        calls.put("new uneven", (to, from) -> fill(to, team.allToAll(from, even).array()));
        return calls;
    }

    private static void fill(Span<long[]> span, long[] values) {
        span.slice(0, values.length).copyFrom(Span.of(values));
    }

    public void mistakesAreCaughtAndTheTeamGoesOn() {
        TestJob.of(2).run(shmem -> {
            Team world = shmem.world();
            Span<long[]> all = Span.of(new long[2 * LENGTH]);
            Span<long[]> view = all.strided(0, 2, shmem.myPe() == 0 ? LENGTH : 10);

            assertThatThrownBy(() -> world.allReduce(view, view, Op.SUM))
                    .isInstanceOf(ShmemException.class)
                    .hasMessageContainingAll(LENGTH + " longs", "10 longs");
            assertThatThrownBy(() -> world.allReduce(all.strided(0, 2, 4), all.strided(0, 3, 4), Op.SUM))
                    .hasMessageContaining("overlap in part");
            assertThatThrownBy(() -> world.allToAll(all.strided(0, 2, 4), all.strided(1, 5, 4)))
                    .hasMessageContaining("overlap");
            assertThat(world.allReduce(1, Op.SUM)).isEqualTo(2);
        });
    }

    public void putsAndGetsMoveEveryElementOnEachPath() {
        TestJob.of(3).hosts(2).fabric(Fabric.seeded(1).rails()).run(shmem -> {
            LongArray array = shmem.allocateLongs(2L * LENGTH);
            LongArray signals = shmem.allocateLongs(1);
            RemoteLongs remote = array.on((shmem.myPe() + 1) % shmem.nPes());
            SplittableRandom random = new SplittableRandom(shmem.myPe());
            for (int block : new int[] {1, BLOCK}) {
                Span<long[]> sent = view(random.longs(2L * LENGTH).toArray(), block);
                Consumer<Consumer<Span<long[]>>> getsItBack = get -> {
                    Span<long[]> fetched = view(new long[2 * LENGTH], block);
                    shmem.quiet();
                    get.accept(fetched);
                    shmem.quiet();
                    assertThat(Arrays.mismatch(fetched.toArray(), sent.toArray()))
                            .isEqualTo(-1);
                };
                remote.putAsync(1, sent);
                getsItBack.accept(fetched -> remote.get(1, fetched));
                remote.putSignal(2, sent, signals, 0, Signal.ADD, 1);
                getsItBack.accept(fetched -> remote.getAsync(2, fetched));
                remote.putStrided(1, 2, sent);
                getsItBack.accept(fetched -> remote.getStrided(1, 2, fetched));
            }
        });
    }

    private static Span<long[]> view(long[] array, int block) {
        return Span.of(array).strided(0, 2L * block, LENGTH / block, block);
    }

    public void copyingThroughAViewTakesBoundedMemory() {
        int length = 1 << 20;
        TestJob.of(2).set("btl", "tcp").run(shmem -> {
            LongArray array = shmem.allocateLongs(2L * length);
            Span<long[]> even = array.strided(0, 2, length);
            shmem.world().allReduce(even.slice(0, LENGTH), even.slice(0, LENGTH), Op.SUM);
            long before = THREADS.getCurrentThreadAllocatedBytes();

            array.on(0).put(1, even);
            shmem.barrier();
            shmem.world().allReduce(even, even, Op.SUM);

            assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(length * 8L / 2);
        });
    }
}
