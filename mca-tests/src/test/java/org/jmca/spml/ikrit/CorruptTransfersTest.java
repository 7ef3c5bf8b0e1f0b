package org.jmca.spml.ikrit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.spi.job.Heap;
import org.jmca.spi.protocol.RequestPool;
import org.jmca.spml.ikrit.rma.Wire;
import org.jmca.support.Tap;
import org.jmca.support.Tap.Packet;
import org.jmca.support.Tap.Taps;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A corrupt message gets an error reply, changes no other memory, and leaves the job running. */
@Test(timeOut = 90_000)
public class CorruptTransfersTest {
    private static final Map<String, UnaryOperator<Packet>> FAULTS = Map.of(
            "no such segment", p -> p.with(p.a(), Heap.locationOf(Heap.MAX_SEGMENTS - 1, 0), p.c(), p.d()),
            "outside the segment", p -> p.with(p.a(), p.b() + Heap.locationOf(0, 1L << 45), p.c(), p.d()),
            "element size is wrong", p -> p.with(p.a(), p.b(), p.c(), Wire.shape(3, Wire.length(p.d()))));

    private static TestJob twoHosts(long seed) {
        return TestJob.of(2).hosts(2).fabric(Fabric.seeded(seed).lending());
    }

    public void badPutsAndGetsAreRefused() {
        TestJob job = twoHosts(1);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            LongArray cells = shmem.allocateLongs(40_000);
            RemoteLongs remote = cells.on(1);
            Span<long[]> ones =
                    Span.of(LongStream.generate(() -> 1).limit(20_000).toArray());
            if (shmem.myPe() == 0) {
                FAULTS.forEach((reason, corrupt) -> {
                    Function<Packet, List<Packet>> change = p -> List.of(corrupt.apply(p));
                    taps.at(1).rewrite(Wire.PUT, change);
                    assertQuietThrows(shmem, reason, () -> remote.put(0, ones));
                    assertQuietThrows(shmem, reason, () -> remote.putStrided(0, 2, ones));
                    taps.at(1).rewrite(Wire.PUT_VALUE, change);
                    assertQuietThrows(shmem, reason, () -> remote.put(0, 1));
                    taps.at(1).rewrite(Wire.GET, change);
                    assertThatThrownBy(() -> remote.get(0, ones)).hasMessageContaining(reason);
                    assertThatThrownBy(() -> remote.getStrided(0, 2, ones)).hasMessageContaining(reason);
                    assertQuietThrows(shmem, reason, () -> remote.getAsync(0, ones));
                    taps.at(1).rewrite(Wire.GET_VALUE, change);
                    assertThatThrownBy(() -> remote.get(0)).hasMessageContaining(reason);
                });
                taps.at(1).stopRewriting();
                assertThat(ones.toArray()).containsOnly(1);
                remote.get(0, ones);
                assertThat(ones.toArray()).containsOnly(0);
            }
        });
    }

    public void badGathersAndScattersAreRefused() {
        TestJob job = twoHosts(4);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            LongArray cells = shmem.allocateLongs(8);
            Span<long[]> indices = Span.of(new long[] {15, 9});
            Span<long[]> values = Span.of(new long[] {1, 1});
            if (shmem.myPe() == 0) {
                int segment = Heap.segmentOf(taps.at(0).heap().locate(cells.segment()));
                long lastWord = Heap.locationOf(
                        segment, taps.at(0).heap().segment(segment).byteSize() - 8);
                Map<String, UnaryOperator<Packet>> faults = new HashMap<>(FAULTS);
                faults.put("the range is outside", p -> p.with(p.a(), lastWord, p.c(), p.d()));
                faults.put("the length or", p -> p.cutTo(12));
                faults.forEach((reason, corrupt) -> {
                    taps.at(1).rewrite(Wire.GATHER, p -> List.of(corrupt.apply(p)));
                    assertThatThrownBy(() -> cells.global().gather(values, indices))
                            .hasMessageContaining(reason);
                    taps.at(1).rewrite(Wire.SCATTER, p -> List.of(corrupt.apply(p)));
                    assertQuietThrows(shmem, reason, () -> cells.global().scatter(indices, values));
                });
                assertThat(values.toArray()).containsOnly(1);
                cells.global().gather(values, indices);
                assertThat(values.toArray()).containsOnly(0);
            }
        });
    }

    public void aReplyOfTheWrongLengthFillsNothing() {
        TestJob job = twoHosts(2);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            LongArray cells = shmem.allocateLongs(8);
            if (shmem.myPe() == 0) {
                long[] local = {1, 1, 1, 1};
                taps.at(1).rewrite(Wire.GET, p -> List.of(p.with(p.a(), p.b(), p.c(), Wire.shape(1, 32))));
                assertThatThrownBy(() -> cells.on(1).get(0, Span.of(local).slice(0, 2)))
                        .isInstanceOf(ShmemException.class)
                        .hasMessageContaining("wrong length");
                assertThat(local).containsOnly(1);
            }
        });
    }

    public void aRepeatedReplyAnswersNoLaterGet() {
        TestJob job = twoHosts(3).set("spml_tap_free_list_max", 1);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            LongArray cells = shmem.allocateLongs(50);
            cells.copyFrom(Span.of(LongStream.range(0, 50).toArray()));
            shmem.barrier();
            if (shmem.myPe() == 0) {
                taps.at(0).rewrite(Wire.VALUE, p -> {
                    return List.of(p.with(p.a() - RequestPool.MAX_SIZE, -1, 0, 0), p, p.with(p.a(), -2, 0, 0));
                });
                assertThat(LongStream.range(0, 50).map(cells.on(1)::get).toArray())
                        .isEqualTo(cells.toArray());
            }
        });
    }

    private static void assertQuietThrows(Shmem shmem, String reason, Runnable operation) {
        operation.run();
        assertThatThrownBy(shmem::quiet).isInstanceOf(ShmemException.class).hasMessageContainingAll("refused", reason);
    }

    @DataProvider
    Object[][] layouts() {
        return new Object[][] {{1L, "sm,sim"}, {2L, "sim"}, {3L, "sim"}};
    }

    /** Every PE sends noise to every other, the relay included. A well-formed put can hit the middle array only. */
    @Test(dataProvider = "layouts", timeOut = 90_000)
    public void noiseHarmsNothing(long seed, String transports) {
        TestJob job = TestJob.of(3)
                .hosts(pe -> Math.min(pe, 1))
                .fabric(Fabric.seeded(seed))
                .set("btl", transports)
                .set("spml_tap_use_relays", 1);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            LongArray before = shmem.allocateLongs(64);
            LongArray exposed = shmem.allocateLongs(1024);
            LongArray after = shmem.allocateLongs(64);
            Tap<?> tap = taps.at(shmem.myPe());
            SplittableRandom random = new SplittableRandom(seed * 3 + shmem.myPe());
            for (int i = 0; i < 2000; i++) {
                sendNoise(tap, random, tap.heap().locate(exposed.segment()));
            }
            int next = (shmem.myPe() + 2) % 3;
            before.on(next).put(0, 7);
            // The refusals of the noise may be reported by any quiet until all links have been emptied.
            for (int hop = 0; hop < 3; hop++) {
                quietDespiteRefusals(shmem);
                IntStream.range(0, 3).forEach(pe -> shmem.send(pe, new byte[0]));
                IntStream.range(0, 3).forEach(shmem::receive);
            }
            assertThat(before.on(next).get(0)).isEqualTo(7);
            assertThat(before.slice(1, 63).toArray()).containsOnly(0);
            assertThat(after.toArray()).containsOnly(0);
            assertThat(exposed.toArray()).isNotEqualTo(new long[1024]);
            quietDespiteRefusals(shmem);
        });
    }

    private static void quietDespiteRefusals(Shmem shmem) {
        try {
            shmem.quiet();
        } catch (ShmemException e) {
            assertThat(e).hasMessageContaining("refused");
        }
    }

    private static void sendNoise(Tap<?> tap, SplittableRandom random, long start) {
        int length = 8 * random.nextInt(5);
        int width = (int) pick(random, 0, 1, 3, 4, 8, 8, -1);
        long segmentSize = tap.heap().segment(Heap.segmentOf(start)).byteSize();
        long end = Heap.locationOf(Heap.segmentOf(start), segmentSize);
        int kind = (int) pick(
                random,
                random.nextInt(3),
                random.nextInt(Wire.FROM_RELAY + Wire.TO_RELAY),
                random.nextInt(256),
                16,
                18,
                32);
        tap.channel()
                .send(
                        random.nextInt(3),
                        kind,
                        pick(random, -1, 0, 1, 2, 3, length, random.nextLong()),
                        pick(random, start + Heap.locationOf(0, 4L * random.nextInt(16)), end, -8, random.nextLong()),
                        pick(random, 0, 0, 8, 13, 64, -8, segmentSize, Long.MAX_VALUE - 7, random.nextLong()),
                        Wire.shape(width, (int) pick(random, length, length, width, -1, Integer.MAX_VALUE)),
                        MemorySegment.ofArray(random.longs(4).toArray()),
                        0,
                        length);
    }

    private static long pick(SplittableRandom random, long... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
