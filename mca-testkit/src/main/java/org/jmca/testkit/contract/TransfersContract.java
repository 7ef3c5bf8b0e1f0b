package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jmca.shmem.ShmemException;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.job.Region;
import org.jmca.spi.spml.Route;
import org.jmca.spi.spml.Transfers;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** The contract of an spml component. */
public abstract class TransfersContract extends ComponentContract<Transfers> {
    private static final int LARGEST = 100_008;
    private static final List<Integer> SIZES = List.of(0, 1, 8, 1023, 1032, 9000, LARGEST);
    private static final List<Integer> WIDTHS = List.of(1, 4, 8);

    /** For subclasses. */
    protected TransfersContract() {}

    /** By default there are two hosts on a seeded fabric, so a PE has itself, a neighbour and far PEs as targets. */
    @Override
    protected TestJob job(int nPes) {
        return TestJob.of(nPes).hosts(2).fabric(Fabric.seeded(nPes).rails().lending());
    }

    /** Puts and gets of every size, blocking and async, on and off the Java heap; quiet completes them. */
    @Test
    public void movesBlocks() {
        run(4, pe -> {
            Region region = pe.allocate(8 + LARGEST);
            long seed = 0;
            for (int distance : pe.all()) {
                Route route = pe.module.route(pe.after(distance), region);
                for (int size : SIZES) {
                    seed += 100;
                    putAndGet(pe, route, size, seed + pe.me, seed % 200 == 0);
                    pe.sync();
                    MemorySegment sent = Pe.bytes(seed + pe.after(-distance), size);
                    Pe.assertSameBytes(region.local().asSlice(8, size), sent, "the target of a put");
                    pe.sync();
                }
            }
        });
    }

    private static void putAndGet(Pe<Transfers> pe, Route route, int size, long seed, boolean async) {
        MemorySegment source = Pe.bytes(seed, size);
        MemorySegment destination = Pe.bytes(seed + 1, size);
        if (async) {
            route.putAsync(8, source);
            pe.module.quiet();
            route.getAsync(8, destination);
            pe.module.quiet();
        } else {
            route.put(8, source);
            source.fill((byte) 0);
            pe.module.quiet();
            route.get(8, destination);
        }
        Pe.assertSameBytes(destination, Pe.bytes(seed, size), async ? "an async get" : "a get");
    }

    /** A single element changes its own bytes only, through the mapping if there is one. */
    @Test
    public void movesElements() {
        run(4, pe -> {
            for (int width : WIDTHS) {
                Region region = pe.allocate((long) width * pe.count);
                long offset = (long) width * pe.me;
                MemorySegment ones = MemorySegment.ofArray(new long[] {-1}).asSlice(0, width);
                for (int target : pe.all()) {
                    Route route = pe.module.route(target, region);
                    MemorySegment mapped = route.mapped();
                    if (mapped != null) {
                        mapped.asSlice(offset, width).copyFrom(ones);
                    } else {
                        route.putValue(offset, 0x1111111111111111L | -1L >>> (64 - 8 * width), width);
                        pe.module.quiet();
                        assertEquals(~route.getValue(offset, width) << (64 - 8 * width), 0, "the wrong bits of a get");
                    }
                }
                pe.shmem.barrier();
                MemorySegment expected = Pe.bytes(0, region.local().byteSize()).fill((byte) -1);
                Pe.assertSameBytes(region.local(), expected, "elements of width " + width);
            }
        });
    }

    /** Strided transfers touch their elements and leave the gaps alone. */
    @Test
    public void movesStrides() {
        run(4, pe -> {
            int count = 1500;
            for (int width : WIDTHS) {
                int distance = 1 + WIDTHS.indexOf(width);
                Region region = pe.allocate(3L * count * width);
                Route route = pe.module.route(pe.after(distance), region);
                route.putStrided(width, 3L * width, Pe.bytes(pe.me, (long) count * width), width);
                pe.shmem.barrier();
                MemorySegment sent = Pe.bytes(pe.after(-distance), (long) count * width);
                MemorySegment expected = Pe.bytes(0, region.local().byteSize()).fill((byte) 0);
                for (long i = 0; i < count; i++) {
                    MemorySegment.copy(sent, i * width, expected, (3 * i + 1) * width, width);
                }
                Pe.assertSameBytes(region.local(), expected, "the target of a strided put");
                MemorySegment fetched = Pe.bytes(pe.me + 1, (long) count * width);
                route.getStrided(width, 3L * width, fetched, width);
                Pe.assertSameBytes(fetched, Pe.bytes(pe.me, fetched.byteSize()), "a strided get");
            }
        });
    }

    /** A scatter stores just its elements, and a gather replaces just its indices and reports each once. */
    @Test
    public void gathersAndScatters() {
        run(4, pe -> {
            int count = 1500;
            for (int width : List.of(1, 2, 4, 8)) {
                Route route = pe.module.route(
                        pe.after(Integer.numberOfTrailingZeros(width)), pe.allocate(2L * count * width));
                long[] values = Pe.longs(pe.me, count);
                long[] pairs = new long[1 + 2 * count];
                for (int i = 0; i < count; i++) {
                    pairs[1 + 2 * i] = 2L * i + 1;
                    pairs[2 + 2 * i] = values[i];
                }
                route.scatter(width, pairs, 1, count);
                Arrays.fill(pairs, 0);
                pe.module.quiet();

                long[] words = new long[2 * count + 2];
                Arrays.setAll(words, i -> 2L * count - i);
                gather(pe, route, width, words);
                assertEquals(words[0], 2L * count, "the word before a gather's");
                assertEquals(words[words.length - 1], -1, "the word after a gather's");
                for (int index = 0; index < 2 * count; index++) {
                    long wrong = words[2 * count - index] ^ (index % 2 == 0 ? 0 : values[index / 2]);
                    assertEquals(
                            wrong << (64 - 8 * width), 0, "the wrong bits of a gathered element of width " + width);
                }
            }
        });
    }

    /** Gathers into all words but the first and the last. */
    private static void gather(Pe<Transfers> pe, Route route, int width, long[] words) {
        AtomicInteger missing = new AtomicInteger(words.length - 2);
        AtomicReference<String> refusal = new AtomicReference<>("none");
        route.gather(width, words, 1, words.length - 2, (count, why) -> {
            if (why != null) {
                refusal.set(why);
            }
            missing.addAndGet(-count);
        });
        pe.await("a gather", () -> missing.get() <= 0);
        assertEquals(missing.get(), 0, "the elements that a gather has not reported");
        assertEquals(refusal.get(), "none", "a gather's refusal");
    }

    /** A signal comes after its data, and needs no further call on either side. */
    @Test
    public void signalsAfterTheData() {
        run(4, pe -> {
            Region data = pe.allocate(LARGEST);
            Region signal = pe.allocate(8);
            Route route = pe.module.route(pe.next(), data);
            AtomicRoute signals = pe.service(Atomics.class).route(pe.next(), signal, 8);
            for (int round = 1; round <= 3 * SIZES.size(); round++) {
                int size = SIZES.get(round % SIZES.size());
                long due = round;
                if (round % 3 == 0) {
                    route.putSignalAsync(0, Pe.bytes(round, size), signals, 0, AtomicOp.ADD, 1);
                } else {
                    route.putSignal(0, Pe.bytes(round, size), signals, 0, AtomicOp.ADD, 1);
                }
                pe.awaitWithoutProgress(() -> Pe.acquire(signal.local(), 0) == due);
                Pe.assertSameBytes(data.local().asSlice(0, size), Pe.bytes(round, size), "signalled data");
                pe.sync();
            }
        });
    }

    /** After a fence, a small put overwrites a large one and an atomic follows both. */
    @Test
    public void fenceOrders() {
        run(4, pe -> {
            Region region = pe.allocate(LARGEST);
            Route route = pe.module.route(pe.after(2), region);
            AtomicRoute atomics = pe.service(Atomics.class).route(pe.after(2), region, 8);
            for (long round = 1; round <= 20; round++) {
                route.putAsync(0, Pe.bytes(round, LARGEST));
                pe.module.fence();
                route.put(LARGEST - 8, MemorySegment.ofArray(new long[] {round}));
                pe.module.fence();
                assertEquals(atomics.fetch(AtomicOp.ADD, LARGEST - 8, 1), round, "what an atomic finds after fences");
                pe.module.quiet();
            }
        });
    }

    /** Threads may transfer at once, virtual and interrupted ones too. */
    @Test
    public void takesAnyThreads() {
        run(4, pe -> {
            Region region = pe.allocate(8L * 3000);
            List<Route> routes = List.of(pe.module.route(pe.next(), region), pe.module.route(pe.after(2), region));
            Pe.onThreads(8, thread -> {
                Route route = routes.get(thread % 2);
                for (int round = 0; round < 10; round++) {
                    MemorySegment fetched = Pe.bytes(round + 1, 3000);
                    route.put(3000L * thread, Pe.bytes(round, 3000));
                    pe.module.quiet();
                    route.get(3000L * thread, fetched);
                    Pe.assertSameBytes(fetched, Pe.bytes(round, 3000), "what thread " + thread + " put");
                }
            });
        });
    }

    /** Messages arrive whole and in order for each pair, and waiting for one ends at a timeout or an interrupt. */
    @Test
    public void deliversMessagesInOrder() {
        run(4, pe -> {
            assertNull(pe.module.receive(Transfers.ANY_PE, 1_000_000), "a message that nobody sent");
            Thread.currentThread().interrupt();
            assertThrows(ShmemException.class, () -> pe.module.receive(pe.next(), Transfers.FOREVER));
            assertTrue(Thread.interrupted(), "the interrupt flag stays set");
            pe.sync();
            for (int distance : pe.all()) {
                for (int size : SIZES) {
                    byte[] payload = Pe.bytes(size + pe.me, size).toArray(ValueLayout.JAVA_BYTE);
                    pe.module.send(pe.after(distance), payload);
                    Arrays.fill(payload, (byte) 0);
                }
                int source = pe.after(-distance);
                for (int size : SIZES) {
                    Transfers.Delivery message = receive(pe, source);
                    assertEquals(message.source(), source, "the source");
                    Pe.assertSameBytes(MemorySegment.ofArray(message.payload()), Pe.bytes(size + source, size), "it");
                }
            }
        });
    }

    /** A PE that always has another message waiting does not keep the others from being heard. */
    @Test
    public void starvesNoSender() {
        run(4, pe -> {
            pe.module.send(0, new byte[1]);
            Set<Integer> heard = new HashSet<>();
            while (pe.me == 0 && heard.size() < pe.count) {
                pe.module.send(0, new byte[1]);
                heard.add(receive(pe, Transfers.ANY_PE).source());
            }
        });
    }

    private static Transfers.Delivery receive(Pe<Transfers> pe, int source) {
        return Objects.requireNonNull(pe.module.receive(source, Transfers.FOREVER), "a wait without a timeout ended");
    }
}
