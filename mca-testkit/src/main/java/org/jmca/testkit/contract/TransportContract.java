package org.jmca.testkit.contract;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.shmem.LongArray;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Region;
import org.testng.annotations.Test;

/**
 * The contract of a btl component. It must reach every PE of {@link #job}; a transport for networks may need {@code
 * super.job(nPes).hosts(nPes)}.
 */
public abstract class TransportContract extends ComponentContract<Transport> {
    private static final Duration LONG_SLEEP = Duration.ofMillis(100);

    /** For subclasses. */
    protected TransportContract() {}

    /** Both ends of a pair agree on the largest payload, on mapping and on the number of rails. */
    @Test
    public void endsAgree() {
        Map<List<Integer>, List<Object>> views = new ConcurrentHashMap<>();
        run(3, pe -> {
            for (int peer : List.of(pe.next(), pe.previous())) {
                assertTrue(pe.module.reaches(peer), "PE " + pe.me + " reaches PE " + peer);
                Endpoint endpoint = endpoint(pe, peer);
                int most = endpoint.maxPayload();
                assertTrue(most >= Endpoint.MIN_PAYLOAD && most % 8 == 0, "maxPayload is " + most);
                views.put(
                        List.of(pe.me, peer),
                        List.of(most, endpoint.isMapped(), endpoint.rails().size()));
            }
        });
        views.forEach((pair, view) -> assertEquals(views.get(pair.reversed()), view, "the two ends of " + pair));
    }

    /** Messages of every length arrive once, whole and in order, from memory on and off the Java heap. */
    @Test
    public void deliversEveryLength() {
        run(3, pe -> {
            Courier courier = new Courier(pe);
            for (int peer : List.of(pe.next(), pe.previous())) {
                int most = endpoint(pe, peer).maxPayload();
                int number = 0;
                for (int length : new int[] {0, 1, 7, 8, 9, 63, 64, 65, 1023, 1024, most / 2, most - 1, most}) {
                    courier.send(peer, 255, number++, length);
                    courier.send(peer, 255, number++, length);
                }
            }
            courier.expectInAll(2 * 2 * 13);
        });
    }

    /** Two PEs that flood each other lose nothing and do not deadlock; a refused message is not sent. */
    @Test
    public void survivesAFlood() {
        run(2, pe -> {
            Courier courier = new Courier(pe);
            int large = Math.min(endpoint(pe, pe.next()).maxPayload(), 32 * 1024);
            for (int number = 0; number < 2000; number++) {
                courier.send(pe.next(), 0, number, number % 8 == 0 ? large - number % 100 : number % 50);
            }
            courier.expectInAll(2000);
        });
    }

    /** Threads may send at once, virtual and interrupted ones too. */
    @Test
    public void takesAnyThreads() {
        run(2, pe -> {
            Courier courier = new Courier(pe);
            Pe.onThreads(8, thread -> {
                for (int number = 0; number < 100; number++) {
                    courier.send(pe.next(), thread, number, number * 10);
                }
            });
            courier.expectInAll(800);
        });
    }

    /** If reading a payload throws, nothing is sent and the endpoint goes on working. */
    @Test
    public void survivesAnUnreadablePayload() {
        run(2, pe -> {
            Courier courier = new Courier(pe);
            MemorySegment freed;
            try (Arena arena = Arena.ofShared()) {
                freed = arena.allocate(1000, 8);
            }
            courier.send(pe.next(), 0, 0, 10);
            assertThrows(
                    IllegalStateException.class, () -> pe.await("room", () -> courier.trySend(pe.next(), 0, 1, freed)));
            courier.send(pe.next(), 0, 1, 10);
            courier.expectInAll(2);
        });
    }

    /** A lone message leaves without a further call, and wakes a progress thread that would sleep for an hour. */
    @Test
    public void wakesASleeper() {
        run(2, TransportContract::sleepingLong, pe -> {
            Courier courier = new Courier(pe);
            for (int round = 0; round < 10; round++) {
                int due = round + pe.me;
                pe.awaitWithoutProgress(() -> courier.received() == due);
                Thread.sleep(5);
                courier.send(pe.next(), 0, round, 100 * round);
            }
            pe.awaitWithoutProgress(() -> courier.received() == 10);
        });
    }

    /** Stretches the sleeps whose timeout would hide a lost wake-up. */
    private static Transport sleepingLong(Transport transport) {
        return TransportGate.proxy(Transport.class, (_, method, arguments) -> {
            if (method.getName().equals("block") && (long) arguments[0] >= LONG_SLEEP.toNanos()) {
                arguments[0] = Duration.ofHours(1).toNanos();
            }
            return TransportGate.call(transport, method, arguments);
        });
    }

    /** What it has held back leaves in {@code flush}, without a poll. */
    @Test
    public void flushSends() {
        TransportStops stops = new TransportStops();
        run(2, stops::gated, stops::flushAlone);
    }

    /** Once {@code drained} is true, the peer gets every accepted message with no further call, even after a pause. */
    @Test
    public void drainedLosesNothing() {
        TransportStops stops = new TransportStops();
        run(2, stops::gated, stops::stopWhenDrained);
    }

    /** It reports a peer that is watched and has gone without a word. That peer's components close, as at a death. */
    @Test
    public void noticesADeath() {
        TransportStops stops = new TransportStops();
        run(2, stops::gated, stops::dieUnannounced);
    }

    /** If it borrows, a lent payload is returned once, is not read after that, and keeps its place among copied ones. */
    @Test
    public void returnsWhatItBorrows() {
        AtomicBoolean borrows = new AtomicBoolean();
        run(2, pe -> {
            Courier courier = new Courier(pe);
            AtomicInteger returns = new AtomicInteger();
            int most = endpoint(pe, pe.next()).maxPayload();
            for (int i = 0; i < 20; i++) {
                int number = 3 * i;
                MemorySegment memory = courier.memoryFor(0, number, most - i);
                borrows.compareAndSet(false, endpoint(pe, pe.next()).borrows(memory, most - i));
                pe.await(
                        "room",
                        () -> courier.tryLend(pe.next(), 0, number, memory, _ -> {
                            memory.fill((byte) 0);
                            returns.incrementAndGet();
                        }));
                courier.send(pe.next(), 0, number + 1, 8);
                courier.send(pe.next(), 0, number + 2, 0);
            }
            pe.await("the lent payloads", () -> returns.get() >= 20);
            courier.expectInAll(60);
            assertEquals(returns.get(), 20, "the returns");
        });
        skipUnless(borrows.get(), "it borrows no payload");
    }

    /**
     * Payloads go from one Java array to another at any offset and length, sent or lent. If the transport asks for a
     * landing place, it writes there and nowhere else, and passes that place to the receiver.
     */
    @Test
    public void movesJavaArrays() {
        run(2, pe -> {
            int most = endpoint(pe, pe.next()).maxPayload();
            int[] lengths = {most, most - 1, 12, most / 2 + 4, most - 7, most};
            ArrayCourier courier = new ArrayCourier(pe, lengths);
            for (int i = 0; i < lengths.length; i++) {
                courier.send(i, i % 2 == 0);
            }
            int landed = courier.expectAll();
            assertTrue(landed > 0 || !landsPayloads(), "a long payload is written to its landing place");
        });
    }

    /** Whether the transport must ask for a {@link org.jmca.spi.btl.Landing} for its longest payloads. */
    protected boolean landsPayloads() {
        return false;
    }

    /** If it maps, a mapping is the peer's present segment, also when the heap grows and ids are used again. */
    @Test
    public void mapsThePeersHeap() {
        AtomicBoolean maps = new AtomicBoolean();
        run(2, pe -> {
            Endpoint endpoint = endpoint(pe, pe.next());
            for (int round = 1; endpoint.isMapped() && round <= 3; round++) {
                maps.set(true);
                LongArray array = pe.shmem.allocateLongs((long) round << 20);
                long location = pe.service(Heap.class).locate(array.segment());
                endpoint.map(Heap.segmentOf(location)).set(JAVA_LONG, Heap.offsetOf(location), round + pe.me);
                pe.sync();
                assertEquals(array.get(0), round + pe.next(), "what the peer stored in its mapping");
                array.free();
            }
        });
        skipUnless(maps.get(), "it maps no memory");
    }

    /** If it has rails, each moves data of every size; a get follows earlier puts, and a flush follows everything. */
    @Test
    public void railsMoveData() {
        AtomicBoolean hasRails = new AtomicBoolean();
        run(2, pe -> {
            Region region = pe.allocate(1 << 17);
            long seed = 0;
            for (Rail rail : endpoint(pe, pe.next()).rails()) {
                hasRails.set(true);
                for (int size : new int[] {1, 8, 1000, Endpoint.MIN_PAYLOAD, 5000, 1 << 17}) {
                    putAndGet(pe, rail, region, size, seed++);
                    putAndGet(pe, rail, region, size, seed++);
                }
            }
        });
        skipUnless(hasRails.get(), "it has no rails");
    }

    private static void putAndGet(Pe<?> pe, Rail rail, Region region, int size, long seed) {
        MemorySegment source = Pe.bytes(seed, size);
        MemorySegment destination = Pe.bytes(seed + 2, size);
        assertEquals(rail.maxTransfer(source) % 8, 0, "maxTransfer's remainder by 8");
        int length = Math.min(size, rail.maxTransfer(source));
        int id = region.segment();
        long offset = region.offset();
        AtomicInteger completions = new AtomicInteger();
        CountDownLatch flushed = new CountDownLatch(1);
        pe.await("room", () -> rail.tryPut(id, offset, destination, 0, Math.min(length, 8), null));
        pe.await(
                "room",
                () -> rail.tryPut(id, offset, source, 0, length, _ -> {
                    source.fill((byte) 0);
                    completions.incrementAndGet();
                }));
        pe.await("room", () -> rail.tryGet(id, offset, destination, 0, length, _ -> completions.incrementAndGet()));
        pe.await(
                "room",
                () -> rail.tryFlush(_ -> {
                    assertEquals(completions.get(), 2, "the completions before a flush's");
                    flushed.countDown();
                }));
        pe.await("a flush", () -> flushed.getCount() == 0);
        Pe.assertSameBytes(destination.asSlice(0, length), Pe.bytes(seed, length), "a get after a put");
        pe.sync();
        int sure = Math.min(size, Endpoint.MIN_PAYLOAD);
        Pe.assertSameBytes(region.local().asSlice(0, sure), Pe.bytes(seed, sure), "the target of a put");
        pe.sync();
    }

    /** If its first rail has atomics, those of different PEs on one word lose nothing, and each finds the old value. */
    @Test
    public void railAtomicsAreAtomic() {
        AtomicBoolean hasAtomics = new AtomicBoolean();
        run(3, pe -> {
            Region region = pe.allocate(8);
            List<Rail> rails = endpoint(pe, pe.me == 0 ? 1 : 0).rails();
            if (rails.isEmpty() || !rails.getFirst().hasAtomics()) {
                return;
            }
            hasAtomics.set(true);
            Rail rail = rails.getFirst();
            AtomicInteger done = new AtomicInteger();
            long[] found = {-1};
            for (int round = 1; pe.me != 0 && round <= 100; round++) {
                long before = found[0];
                pe.await("room", () -> rail.tryFetchAdd(region.segment(), region.offset(), 1, null));
                pe.await(
                        "room",
                        () -> rail.tryCompareSwap(region.segment(), region.offset(), -1, -2, old -> {
                            found[0] = old;
                            done.incrementAndGet();
                        }));
                int due = round;
                pe.await("an atomic", () -> done.get() == due);
                assertTrue(found[0] > before && found[0] >= round, "an atomic follows earlier atomics");
            }
            pe.sync();
            assertEquals(Pe.acquire(region.local(), 0), pe.me == 0 ? 200 : 0, "the sum");
        });
        skipUnless(hasAtomics.get(), "its rails have no atomics");
    }

    private static Endpoint endpoint(Pe<?> pe, int peer) {
        return pe.service(Network.class).endpoint(peer);
    }
}
