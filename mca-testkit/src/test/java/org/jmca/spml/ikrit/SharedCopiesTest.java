package org.jmca.spml.ikrit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jmca.component.Log;
import org.jmca.shmem.ByteArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.protocols.Logs;
import org.jmca.testkit.protocols.Tap;
import org.jmca.testkit.protocols.Tap.Taps;
import org.jmca.testkit.protocols.Threads;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Large puts and gets that a neighbour helps with. Whether it gets a share is chance, so tests repeat until it has. */
@Test(timeOut = 90_000)
public class SharedCopiesTest {
    private static final int SIZE = 1 << 20;

    /** Does PE 1's chore on a thread of the test, however few cores there are. */
    private static final class Helper implements AutoCloseable {
        private final AtomicInteger chunks = new AtomicInteger();
        private final long deadline = deadline();
        private final AtomicBoolean stopping = new AtomicBoolean();
        private final CompletableFuture<Void> thread;

        Helper(Tap<?> tap) {
            thread = inThread(() -> {
                while (!stopping.get()) {
                    if (tap.doChore()) {
                        chunks.incrementAndGet();
                    } else {
                        Thread.yield();
                    }
                }
            });
        }

        boolean hasDone(int count) {
            checkTime(deadline);
            return chunks.get() >= count;
        }

        @Override
        public void close() {
            stopping.set(true);
            thread.join();
        }
    }

    /** Copies that nobody helps with never wait, so the job's timeout would not end a loop of them. */
    private static long deadline() {
        return System.nanoTime() + SECONDS.toNanos(50);
    }

    private static void checkTime(long deadline) {
        assertThat(deadline - System.nanoTime())
                .as("time left for help to come")
                .isPositive();
    }

    private static CompletableFuture<Void> inThread(Runnable code) {
        return CompletableFuture.runAsync(code, task -> new Thread(task).start());
    }

    public void putsMoveExactlyTheirBytes() {
        copyRandomRanges(true);
    }

    public void getsMoveExactlyTheirBytes() {
        copyRandomRanges(false);
    }

    private static void copyRandomRanges(boolean put) {
        TestJob job = TestJob.of(2).set("spml_tap_shared_copy_size", "1k");
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            ByteArray local = shmem.allocateBytes(SIZE);
            // In a segment of its own, and not at its start.
            shmem.allocateBytes(2 * SIZE + 1);
            ByteArray remote = shmem.allocateBytes(SIZE + SIZE / 2);
            if (shmem.myPe() == 0) {
                SplittableRandom random = new SplittableRandom(8);
                try (Helper helper = new Helper(taps.at(1))) {
                    for (int round = 0; round < 20 || !helper.hasDone(100); round++) {
                        copyRandomRange(put, local, remote, random);
                    }
                }
            }
        });
    }

    private static void copyRandomRange(boolean put, ByteArray local, ByteArray remote, SplittableRandom random) {
        byte[] here = new byte[(int) local.length()];
        byte[] there = new byte[(int) remote.length()];
        random.nextBytes(here);
        random.nextBytes(there);
        local.copyFrom(Span.of(here));
        remote.on(1).put(0, Span.of(there));
        int length = random.nextInt(1024, here.length + 1);
        int hereAt = random.nextInt(here.length - length + 1);
        int thereAt = random.nextInt(there.length - length + 1);
        if (put) {
            remote.on(1).put(thereAt, local.slice(hereAt, length));
            System.arraycopy(here, hereAt, there, thereAt, length);
        } else {
            remote.on(1).get(thereAt, local.slice(hereAt, length));
            System.arraycopy(there, thereAt, here, hereAt, length);
        }
        byte[] seenThere = new byte[there.length];
        remote.on(1).get(0, Span.of(seenThere));
        assertThat(MemorySegment.ofArray(seenThere).mismatch(MemorySegment.ofArray(there)))
                .isEqualTo(-1);
        assertThat(local.segment().mismatch(MemorySegment.ofArray(here))).isEqualTo(-1);
    }

    public void severalCallersAndHelpersMeetAtOneDesk() {
        TestJob job = TestJob.of(3);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            long part = SIZE / Long.BYTES;
            LongArray local = shmem.allocateLongs(2 * part);
            LongArray remote = shmem.allocateLongs(6 * part);
            if (shmem.myPe() != 1) {
                try (Helper helper = new Helper(taps.at(1))) {
                    Threads.run(2, thread -> {
                        Span<long[]> own = local.slice(thread * part, part);
                        long at = (2L * shmem.myPe() + thread) * part;
                        for (int round = 0; round < 20 || !helper.hasDone(50); round++) {
                            Span<long[]> data = Span.of(LongStream.range(at + round, at + round + part)
                                    .toArray());
                            own.copyFrom(data);
                            remote.on(1).put(at, own);
                            own.segment().fill((byte) 0);
                            remote.on(1).get(at, own);
                            assertThat(own.segment().mismatch(data.segment())).isEqualTo(-1);
                        }
                    });
                }
            }
        });
    }

    public void theCallerCopiesWhatAHelperCouldNot() {
        TestJob job = TestJob.of(2).set("spml_tap_verbose", Log.INFO);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            ByteArray local = shmem.allocateBytes(SIZE);
            ByteArray remote = shmem.allocateBytes(SIZE);
            if (shmem.myPe() == 0) {
                taps.at(1).beforeMap(() -> {
                    throw new IllegalStateException("too many open files");
                });
                SplittableRandom random = new SplittableRandom(9);
                try (Helper helper = new Helper(taps.at(1))) {
                    while (!helper.hasDone(4)) {
                        copyRandomRange(random.nextBoolean(), local, remote, random);
                    }
                }
            }
        });
        assertThat(taps.at(1).log())
                .contains("could not help PE 0 with a copy: java.lang.IllegalStateException: too many open files");
    }

    /** Otherwise the helper could write into the array that takes the freed one's place. */
    public void neitherThePutNorAFreeEndsWhileAHelperHasAChunk() {
        TestJob job = TestJob.of(2);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            ByteArray local = shmem.allocateBytes(SIZE);
            ByteArray remote = shmem.allocateBytes(SIZE);
            if (shmem.myPe() == 1) {
                remote.free();
            } else {
                CompletableFuture<Void> puts;
                CompletableFuture<Void> free;
                try (StalledHelper helper = new StalledHelper(taps.at(1))) {
                    puts = helper.stall(() -> remote.on(1).put(0, local));
                    free = inThread(remote::free);
                    assertThatThrownBy(() -> CompletableFuture.anyOf(puts, free).get(300, MILLISECONDS))
                            .isInstanceOf(TimeoutException.class);
                }
                free.join();
                assertThatThrownBy(puts::join).hasCauseInstanceOf(IllegalStateException.class);
            }
        });
    }

    public void aPutEndsWhenItsHelpersPeFails() {
        TestJob job = TestJob.of(2);
        Taps taps = new Taps(job, IkritComponent::new);
        Semaphore stalled = new Semaphore(0);
        Semaphore helperGone = new Semaphore(0);
        Outcome outcome = job.attempt(shmem -> {
            ByteArray local = shmem.allocateBytes(SIZE);
            ByteArray remote = shmem.allocateBytes(SIZE);
            if (shmem.myPe() == 1) {
                stalled.acquire();
                shmem.abort(new IllegalStateException("gone"));
                helperGone.acquire();
                return;
            }
            try (StalledHelper helper = new StalledHelper(taps.at(1))) {
                CompletableFuture<Void> puts = helper.stall(() -> remote.on(1).put(0, local));
                stalled.release();
                puts.get();
            } finally {
                helperGone.release();
            }
        });
        assertThat(outcome.thrownBy(0).orElseThrow()).hasCauseInstanceOf(PeerFailedException.class);
        assertThat(outcome.leaks()).isEmpty();
    }

    public void afterAStallNobodyHelpsForAWhile() {
        TestJob job = TestJob.of(2);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            ByteArray array = shmem.allocateBytes(SIZE);
            if (shmem.myPe() == 0) {
                Queue<Long> lookUps = new ConcurrentLinkedQueue<>();
                taps.at(1).beforeMap(() -> {
                    long now = System.nanoTime();
                    lookUps.add(now);
                    while (System.nanoTime() - now < MILLISECONDS.toNanos(5)) {
                        Thread.yield();
                    }
                    throw new IllegalStateException("so that a chunk has one look-up");
                });
                try (Helper helper = new Helper(taps.at(1))) {
                    while (!helper.hasDone(2)) {
                        array.on(1).put(0, array);
                    }
                }
                long first = lookUps.remove();
                assertThat(lookUps.remove() - first).isGreaterThan(MILLISECONDS.toNanos(32 * 5));
            }
        });
    }

    public void aPeThatWaitsInABarrierHelps() {
        if (Runtime.getRuntime().availableProcessors() < 2) {
            throw new SkipException("nobody helps on one core");
        }
        try (Logs logs = new Logs(List.of("spml/ikrit"))) {
            TestJob.of(2).set(0, "spml_ikrit_verbose", Log.TRACE).run(shmem -> {
                ByteArray array = shmem.allocateBytes(32 * SIZE);
                long deadline = deadline();
                while (shmem.myPe() == 0
                        && logs.of(0, "spml/ikrit").stream().noneMatch(line -> line.matches("PE 1 copied [1-9].*"))) {
                    checkTime(deadline);
                    array.on(1).put(0, array);
                }
                shmem.barrier();
            });
        }
    }

    /** Keeps its first chunk until it is closed. */
    private static final class StalledHelper implements AutoCloseable {
        private final CompletableFuture<Void> hasChunk = new CompletableFuture<>();
        private final CompletableFuture<Void> released = new CompletableFuture<>();
        private final Helper helper;

        StalledHelper(Tap<?> tap) {
            tap.beforeMap(() -> {
                hasChunk.complete(null);
                released.join();
            });
            helper = new Helper(tap);
        }

        /** Repeats a transfer on another thread until it throws, and returns once it is stalled. */
        CompletableFuture<Void> stall(Runnable transfer) {
            CompletableFuture<Void> transfers = inThread(() -> {
                while (true) {
                    checkTime(helper.deadline);
                    transfer.run();
                }
            });
            CompletableFuture.anyOf(hasChunk, transfers).join();
            return transfers;
        }

        @Override
        public void close() {
            released.complete(null);
            helper.close();
        }
    }

    public void onlySymmetricMemoryFromTheParametersSizeOnIsOffered() {
        assertThat(asksForHelp(TestJob.of(2), array -> array.on(1).put(0, array.slice(0, SIZE / 2))))
                .isTrue();
        assertThat(asksForHelp(TestJob.of(2), array -> array.on(1).put(0, array.slice(0, SIZE / 2 - 1))))
                .isFalse();
        assertThat(asksForHelp(withSize("1k"), array -> array.on(1).get(0, array.slice(0, 1024))))
                .isTrue();
        assertThat(asksForHelp(withSize("0"), array -> array.on(1).put(0, array)))
                .isFalse();
        assertThat(asksForHelp(TestJob.of(2), array -> {
                    array.on(0).put(0, array);
                    array.on(1).put(0, Span.of(new byte[SIZE]));
                    array.on(1).put(0, Span.ofBytes(Arena.ofAuto().allocate(SIZE)));
                }))
                .isFalse();
    }

    private static TestJob withSize(String size) {
        return TestJob.of(2).set("spml_ikrit_shared_copy_size", size);
    }

    private static boolean asksForHelp(TestJob job, Consumer<ByteArray> transfers) {
        try (Logs logs = new Logs(List.of("spml/ikrit"))) {
            job.set("spml_ikrit_verbose", Log.INFO).run(shmem -> {
                ByteArray array = shmem.allocateBytes(SIZE);
                if (shmem.myPe() == 0) {
                    transfers.accept(array);
                }
                awaitAnswers(shmem);
            });
            return logs.of(0, "spml/ikrit").contains("offering PE 1 a share of large puts and gets from now on");
        }
    }

    /** Messages keep their order across channels, so this round trip ends after any earlier one. */
    private static void awaitAnswers(Shmem shmem) {
        if (shmem.myPe() == 0) {
            shmem.send(1, new byte[0]);
            shmem.receive(1);
        } else {
            shmem.send(0, shmem.receive(0).payload());
        }
    }
}
