package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.jmca.shmem.IntArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Calls of many rounds, and what they cost. The semantic suite has the types, operations and kinds of span. */
@Test(timeOut = 90_000)
public class GlobalArrayTest {
    private static final int COUNT = 100_001;
    private static final int BLOCK = 1000;

    @DataProvider
    Object[] transports() {
        return new Object[] {"sm", "tcp"};
    }

    /** The other PEs make no call until PE 0 has finished. */
    @Test(dataProvider = "transports", timeOut = 90_000)
    public void longCallsCompleteWhileTheirTargetsCompute(String btl) {
        CountDownLatch done = new CountDownLatch(1);
        TestJob.of(3).set("btl", btl).run(shmem -> {
            LongArray table = shmem.allocateLongs(BLOCK);
            IntArray counts = shmem.allocateInts(BLOCK);
            if (shmem.myPe() == 0) {
                try {
                    scatterCountAndGather(shmem, table, counts);
                } finally {
                    done.countDown();
                }
            }
            done.await();
        });
    }

    @Test(dataProvider = "transports", timeOut = 90_000)
    public void aCallOnTheArrayItselfReadsNoneOfItsOwnWrites(String btl) {
        long[] rising = LongStream.range(0, COUNT).toArray();
        long[] falling = LongStream.range(0, COUNT).map(i -> COUNT - 1 - i).toArray();
        TestJob.of(2).set("btl", btl).run(shmem -> {
            LongArray table = shmem.allocateLongs(COUNT);
            if (shmem.myPe() == 0) {
                table.copyFrom(Span.of(rising));
                table.global().gather(table, Span.of(falling));
                assertThat(table.toArray()).isEqualTo(falling);

                table.global().scatter(Span.of(falling), table);
                shmem.quiet();
                assertThat(table.toArray()).isEqualTo(rising);

                table.copyFrom(Span.of(falling));
                table.global().accumulate(table, table, Op.SUM);
                shmem.quiet();
                assertThat(table.toArray())
                        .isEqualTo(Arrays.stream(falling).map(_ -> COUNT - 1).toArray());
            }
        });
    }

    public void aCallSendsBatchesAndNotElements() {
        Fabric fabric = Fabric.ideal();
        TestJob.of(3).hosts(3).fabric(fabric).run(shmem -> {
            LongArray table = shmem.allocateLongs(BLOCK);
            IntArray counts = shmem.allocateInts(BLOCK);
            if (shmem.myPe() == 0) {
                scatterCountAndGather(shmem, table, counts);
            }
        });
        assertThat(fabric.traffic(0).messages()).isLessThan(4 * COUNT / 200);
    }

    public void anAccumulationSendsEachElementOnceIfIndicesRepeat() {
        Fabric fabric = Fabric.ideal();
        int block = 20_000;
        TestJob.of(2).hosts(2).fabric(fabric).run(shmem -> {
            LongArray sums = shmem.allocateLongs(block);
            long[] indices =
                    LongStream.range(0, 20L * block).map(i -> i % (2L * block)).toArray();
            sums.global().accumulate(Span.of(indices), Span.of(indices), Op.SUM);
            shmem.barrier();
            long first = (long) block * shmem.myPe();
            assertThat(sums.toArray())
                    .isEqualTo(LongStream.range(first, first + block)
                            .map(index -> 20 * index)
                            .toArray());
        });
        assertThat(fabric.traffic(0).bytes()).isLessThan(2 * 16L * block);
    }

    /** The first half is sorted, so that whole rounds go to one PE, and then to another. */
    public void aGatherFollowsIndicesThatCrowdAndSpreadWhereverTheyLie() {
        TestJob.of(3).hosts(3).fabric(Fabric.ideal()).run(shmem -> {
            LongArray table = shmem.allocateLongs(BLOCK);
            LongArray symmetric = shmem.allocateLongs(COUNT);
            for (int i = 0; i < BLOCK; i++) {
                table.set(i, ~(BLOCK * shmem.myPe() + i));
            }
            shmem.barrier();
            long[] indices =
                    new SplittableRandom(1).longs(COUNT + 3, 0, 3 * BLOCK).toArray();
            Arrays.sort(indices, 0, COUNT / 2);
            long[] expected =
                    LongStream.of(indices).skip(3).map(index -> ~index).toArray();

            Span<long[]> values = Span.of(new long[COUNT + 5]).slice(5, COUNT);
            table.global().gather(values, Span.of(indices).slice(3, COUNT));
            assertThat(values.toArray()).isEqualTo(expected);

            for (int i = 0; i < COUNT; i++) {
                symmetric.set(i, indices[3 + i]);
            }
            table.global().gather(symmetric, symmetric);
            assertThat(symmetric.toArray()).isEqualTo(expected);
        });
    }

    /** From 65 PEs on, a round no longer fits a staging buffer. */
    @Test(groups = "system", timeOut = 90_000)
    public void roundsGrowInALargeJob() {
        TestJob.of(70).hosts(70).fabric(Fabric.ideal()).run(shmem -> {
            LongArray table = shmem.allocateLongs(BLOCK);
            IntArray counts = shmem.allocateInts(BLOCK);
            if (shmem.myPe() == 0) {
                scatterCountAndGather(shmem, table, counts);
            }
        });
    }

    private static void scatterCountAndGather(Shmem shmem, LongArray table, IntArray counts) {
        long[] indices =
                new SplittableRandom(1).longs(COUNT, 0, table.global().length()).toArray();
        long[] values = LongStream.of(indices).map(index -> ~index).toArray();
        int[] ones = new int[COUNT];
        Arrays.fill(ones, 1);
        table.global().scatter(Span.of(indices), Span.of(values));
        counts.global().accumulate(Span.of(indices), Span.of(ones), Op.SUM);
        shmem.quiet();

        int[] histogram = new int[BLOCK * shmem.nPes()];
        LongStream.of(indices).forEach(index -> histogram[(int) index]++);
        Span<int[]> counted = Span.of(new int[2 * COUNT]).strided(1, 2, COUNT);
        counts.global().gather(counted, Span.of(indices));
        assertThat(counted.toArray())
                .isEqualTo(LongStream.of(indices)
                        .mapToInt(index -> histogram[(int) index])
                        .toArray());
        table.global().gather(Span.of(indices), Span.of(indices));
        assertThat(indices).isEqualTo(values);
    }
}
