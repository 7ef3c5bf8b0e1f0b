package org.jmca.testkit.contract;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jmca.shmem.Shmem;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Region;
import org.jmca.testkit.semantics.support.Threads;
import org.testng.Assert;

/** One PE in a contract's test: its stack, the module under test, and tools that the suites share. */
final class Pe<M> {
    private static final long NAP_NANOS = 100_000;

    final Shmem shmem;
    final M module;
    final int me;
    final int count;

    Pe(Shmem shmem, M module) {
        this.shmem = shmem;
        this.module = module;
        this.me = shmem.myPe();
        this.count = shmem.nPes();
    }

    private record Place(int segment, long offset, MemorySegment local) implements Region {
        @Override
        public MemorySegment within(MemorySegment mappedSegment) {
            return mappedSegment.asSlice(offset, local.byteSize());
        }
    }

    int after(int distance) {
        return Math.floorMod(me + distance, count);
    }

    int next() {
        return after(1);
    }

    int previous() {
        return after(-1);
    }

    List<Integer> all() {
        return IntStream.range(0, count).boxed().toList();
    }

    <T> T service(Class<T> type) {
        return shmem.module(type).orElseThrow();
    }

    void sync() {
        shmem.world().sync();
    }

    /** Allocates symmetric memory on all PEs. */
    Region allocate(long bytes) {
        MemorySegment local = shmem.allocateBytes(bytes).segment();
        long location = service(Heap.class).locate(local);
        return new Place(Heap.segmentOf(location), Heap.offsetOf(location), local);
    }

    /** Drives progress until the condition holds. */
    void await(String what, BooleanSupplier condition) {
        Progress progress = service(Progress.class);
        for (long wait = Progress.START; !condition.getAsBoolean(); ) {
            wait = progress.idle(wait, what);
        }
    }

    /** Waits as a thread that computes does: nothing here polls or flushes. */
    void awaitWithoutProgress(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            service(Job.class).check();
            LockSupport.parkNanos(NAP_NANOS);
        }
    }

    /** Runs the work on platform and virtual threads, every other pair of which is interrupted. */
    static void onThreads(int count, IntConsumer work) throws InterruptedException, ExecutionException {
        Threads.run(count, thread -> {
            boolean interrupted = thread % 4 >= 2;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            work.accept(thread);
            Assert.assertEquals(Thread.interrupted(), interrupted, "the interrupt flag");
        });
    }

    static long[] longs(long seed, int length) {
        return new SplittableRandom(seed).longs(length).toArray();
    }

    /** Random bytes, aligned to 8: on the Java heap for an even seed, and off it for an odd one. */
    static MemorySegment bytes(long seed, long size) {
        long[] words = longs(seed, (int) Math.ceilDiv(size, Long.BYTES));
        MemorySegment memory = seed % 2 == 0
                ? MemorySegment.ofArray(words)
                : Arena.ofAuto().allocateFrom(ValueLayout.JAVA_LONG, words);
        return memory.asSlice(0, size);
    }

    static void assertSameBytes(MemorySegment actual, MemorySegment expected, String what) {
        Assert.assertEquals(actual.byteSize(), expected.byteSize(), what + ": the size");
        Assert.assertEquals(actual.mismatch(expected), -1, what + ", " + actual.byteSize() + " bytes: first wrong one");
    }

    static long acquire(MemorySegment memory, long offset) {
        return (long) ValueLayout.JAVA_LONG.varHandle().getAcquire(memory, offset);
    }
}
