package org.jmca.amo.ucp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jmca.component.Log;
import org.jmca.shmem.IntArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.spi.job.Heap;
import org.jmca.spi.protocol.RequestPool;
import org.jmca.support.Logs;
import org.jmca.support.Tap;
import org.jmca.support.Tap.Packet;
import org.jmca.support.Tap.Taps;
import org.jmca.support.Threads;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The software protocol between two hosts: its messages, its limits, and its answers to corrupt ones. */
@Test(timeOut = 90_000)
public class SoftwareAtomicsTest {
    private static TestJob twoHosts(long seed) {
        return TestJob.of(2).hosts(2).fabric(Fabric.seeded(seed));
    }

    private static Packet withHeader(Packet p, int size, int opcode) {
        return p.with(Packets.header(Packets.id(p.a()), size, opcode), p.b(), p.c(), p.d());
    }

    private static Packet withLocation(Packet p, long location) {
        return p.with(p.a(), location, p.c(), p.d());
    }

    public void aBadRequestGetsAnErrorAndTheJobGoesOn() {
        Map<String, UnaryOperator<Packet>> faults = Map.of(
                "no such segment", p -> withLocation(p, Heap.locationOf(Heap.MAX_SEGMENTS - 1, 0)),
                "outside the segment", p -> withLocation(p, p.b() + Heap.locationOf(0, 1L << 45)),
                "not aligned", p -> withLocation(p, p.b() + Heap.locationOf(0, 4)),
                "neither 4 nor 8", p -> withHeader(p, 2, Packets.ADD),
                "no such operation", p -> withHeader(p, 8, 99),
                "malformed", p -> p.cutTo(8));
        TestJob job = twoHosts(1);
        Taps taps = new Taps(job, UcpComponent::new);
        job.run(shmem -> {
            RemoteLongs cell = shmem.allocateLongs(2).on(1);
            if (shmem.myPe() == 0) {
                faults.forEach((reason, corrupt) -> {
                    taps.at(1).rewrite(Packets.REQUEST, p -> List.of(corrupt.apply(p)));
                    assertThatThrownBy(() -> cell.getAndAdd(0, 1))
                            .isInstanceOf(ShmemException.class)
                            .hasMessageContainingAll("PE 1 refused an atomic", reason);
                    cell.add(0, 1);
                    assertThatThrownBy(shmem::quiet).hasMessageContaining(reason);
                });
                taps.at(1).stopRewriting();
                assertThat(cell.getAndAdd(0, 5)).isZero();
                assertThat(cell.getAtomic(0)).isEqualTo(5);
                assertThat(cell.getAtomic(1)).isZero();
            }
        });
    }

    public void aBadRunOrListIsRefusedAndChangesNothing() {
        TestJob job = twoHosts(2);
        Taps taps = new Taps(job, UcpComponent::new);
        job.run(shmem -> {
            LongArray cells = shmem.allocateLongs(2);
            Span<long[]> ones = Span.of(new long[] {1, 1});
            Span<long[]> previous = Span.of(new long[] {7, 7});
            if (shmem.myPe() == 0) {
                int segment = Heap.segmentOf(taps.at(0).heap().locate(cells.segment()));
                long lastWord = Heap.locationOf(
                        segment, taps.at(0).heap().segment(segment).byteSize() - 8);
                Map<String, UnaryOperator<Packet>> faults = Map.of(
                        "outside the segment", p -> withLocation(p, lastWord),
                        "neither 4 nor 8", p -> withHeader(p, 0, Packets.opcode(p.a())),
                        "no such operation", p -> withHeader(p, 8, Packets.READ),
                        "malformed", p -> p.cutTo(4));
                faults.forEach((reason, corrupt) -> {
                    taps.at(1).rewrite(Packets.RUN, p -> List.of(corrupt.apply(p)));
                    cells.on(1).accumulate(0, ones, Op.SUM);
                    assertThatThrownBy(shmem::quiet).hasMessageContaining(reason);
                    cells.on(1).compareAndExchangeAsync(0, ones, ones, previous);
                    assertThatThrownBy(shmem::quiet).hasMessageContaining(reason);
                    taps.at(1).rewrite(Packets.INDEXED, p -> List.of(corrupt.apply(p)));
                    cells.global().accumulate(Span.of(new long[] {3, 3}), ones, Op.SUM);
                    assertThatThrownBy(shmem::quiet).hasMessageContaining(reason);
                });
                assertThat(previous.toArray()).containsOnly(7);
                cells.on(1).getAndSetAsync(0, ones, previous);
                shmem.quiet();
                assertThat(previous.toArray()).containsOnly(0);
            }
        });
    }

    public void aRepeatedReplyAnswersNoLaterRequest() {
        TestJob job = twoHosts(4).set("amo_tap_max_requests", 1);
        Taps taps = new Taps(job, UcpComponent::new);
        job.run(shmem -> {
            LongArray cell = shmem.allocateLongs(1);
            if (shmem.myPe() == 0) {
                taps.at(0)
                        .rewrite(
                                Packets.REPLY,
                                p -> List.of(
                                        p.with(p.a() - RequestPool.MAX_SIZE, -1, 0, 0), p, p.with(p.a(), -2, 0, 0)));
                for (long i = 0; i < 100; i++) {
                    assertThat(cell.on(1).getAndAdd(0, 1)).isEqualTo(i);
                }
            }
        });
    }

    public void maxRequestsBoundsTheUnansweredRequests() {
        TestJob job = twoHosts(5).set("amo_tap_max_requests", 2);
        Taps taps = new Taps(job, UcpComponent::new);
        AtomicInteger unanswered = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        job.run(shmem -> {
            LongArray cell = shmem.allocateLongs(1);
            if (shmem.myPe() == 0) {
                taps.at(1).rewrite(Packets.REQUEST, p -> {
                    most.accumulateAndGet(unanswered.incrementAndGet(), Math::max);
                    return List.of(p);
                });
                taps.at(0).rewrite(Packets.REPLY, p -> {
                    unanswered.decrementAndGet();
                    return List.of(p);
                });
                Threads.run(
                        8, _ -> IntStream.range(0, 50).forEach(_ -> cell.on(1).getAndAdd(0, 1)));
                assertThat(cell.on(1).getAtomic(0)).isEqualTo(400);
            }
        });
        assertThat(most.get()).isBetween(1, 2);
    }

    public void threadsPastMaxRequestsSendNothingUntilAReplyComes() {
        assertThat(requestsOfThreeThreads(TestJob.of(2))).isEqualTo(3);
        assertThat(requestsOfThreeThreads(TestJob.of(2).set("amo_ucp_max_requests", 2)))
                .isEqualTo(2);
    }

    /** How many requests have left once all the threads wait. The target stays in its log until then. */
    private static long requestsOfThreeThreads(TestJob job) {
        job.hosts(2).fabric(Fabric.ideal()).set("amo_ucp_verbose", Log.TRACE);
        CompletableFuture<Long> sent = new CompletableFuture<>();
        try (Logs logs = new Logs(List.of("amo/ucp"), line -> {
            if (line.contains("from PE 0: ATOMIC_REQ")) {
                sent.join();
            }
        })) {
            job.run(shmem -> {
                RemoteLongs cell = shmem.allocateLongs(1).on(1);
                shmem.barrier();
                if (shmem.myPe() == 0) {
                    List<Thread> threads = IntStream.range(0, 3)
                            .mapToObj(_ -> Thread.ofPlatform().start(() -> cell.getAndAdd(0, 1)))
                            .toList();
                    while (!threads.stream().allMatch(SoftwareAtomicsTest::idles)) {
                        Thread.sleep(1);
                    }
                    sent.complete(logs.of(0, "amo/ucp").stream()
                            .filter(line -> line.startsWith("to PE 1: ATOMIC_REQ"))
                            .count());
                    for (Thread thread : threads) {
                        thread.join();
                    }
                    assertThat(cell.getAtomic(0)).isEqualTo(3);
                }
            });
        }
        return sent.join();
    }

    private static boolean idles(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> List.of("idle", "watch").contains(frame.getMethodName()));
    }

    public void traceVerbosityDumpsEachPacketOnOneLine() {
        TestJob job = twoHosts(6).set(0, "amo_tap_verbose", Log.TRACE);
        Taps taps = new Taps(job, UcpComponent::new);
        job.run(shmem -> {
            IntArray cell = shmem.allocateInts(1);
            if (shmem.myPe() == 0) {
                cell.on(1).compareAndExchange(0, 0x2a, 0xff);
            }
        });
        List<String> lines = taps.at(0).log();
        assertThat(lines).hasSize(3).startsWith("the atomic pool has 16 requests");
        assertThat(lines.get(1))
                .matches("to PE 1: ATOMIC_REQ \\[id \\d+ op cswap size 4 segment \\d+ offset \\d+] 0xff if 0x2a");
        assertThat(lines.get(2)).matches("from PE 1: ATOMIC_REP \\[id \\d+] 0x0");
        assertThat(taps.at(1).log()).isEmpty();
    }

    @DataProvider
    Object[] seeds() {
        return new Object[] {1L, 2L, 3L};
    }

    /** Requests may hit the middle array only, and all else is noise. */
    @Test(dataProvider = "seeds", timeOut = 90_000)
    public void noiseHarmsNothing(long seed) {
        TestJob job = twoHosts(seed).set("amo_tap_verbose", Log.TRACE);
        Taps taps = new Taps(job, UcpComponent::new);
        job.run(shmem -> {
            LongArray before = shmem.allocateLongs(16);
            LongArray exposed = shmem.allocateLongs(16);
            LongArray after = shmem.allocateLongs(16);
            int peer = 1 - shmem.myPe();
            Tap<?> tap = taps.at(shmem.myPe());
            long start = tap.heap().locate(exposed.segment());
            long end = Heap.locationOf(
                    Heap.segmentOf(start),
                    tap.heap().segment(Heap.segmentOf(start)).byteSize());
            SplittableRandom random = new SplittableRandom(seed * 2 + peer);
            for (int i = 0; i < 2000; i++) {
                long header = Packets.header(random.nextInt(3), 4 * random.nextInt(4), random.nextInt(9));
                long[] places = {start + Heap.locationOf(0, random.nextInt(120)), end, -start - 1, random.nextLong()};
                tap.channel()
                        .send(
                                peer,
                                random.nextBoolean() ? Packets.REQUEST : random.nextInt(8),
                                random.nextInt(4) == 0 ? random.nextLong() : header,
                                places[random.nextInt(places.length)],
                                random.nextLong(),
                                random.nextLong());
            }
            // This PE has made no request of its own, so no answer to the noise belongs to one.
            shmem.barrier();
            shmem.barrier();
            assertThat(before.toArray()).containsOnly(0);
            assertThat(after.toArray()).containsOnly(0);
            assertThat(exposed.toArray()).isNotEqualTo(new long[16]);
            shmem.barrier();
            assertThat(before.on(peer).getAndAdd(0, 7)).isZero();
            assertThat(before.on(peer).getAtomic(0)).isEqualTo(7);
        });
    }
}
