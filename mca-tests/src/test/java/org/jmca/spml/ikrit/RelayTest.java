package org.jmca.spml.ikrit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jmca.component.Log;
import org.jmca.shmem.ByteArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;
import org.jmca.spml.ikrit.relay.Relays;
import org.jmca.spml.ikrit.rma.Wire;
import org.jmca.support.Logs;
import org.jmca.support.Tap;
import org.jmca.support.Tap.Taps;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** PE 0 has a host to itself, and puts to the others. Under {@code btl=sim} their relay maps none of them. */
@Test(timeOut = 90_000)
public class RelayTest {
    private static TestJob job(int nPes, Fabric fabric, String transports) {
        return TestJob.of(nPes).hosts(pe -> Math.min(pe, 1)).fabric(fabric).set("btl", transports);
    }

    @DataProvider
    Object[][] ways() {
        return new Object[][] {
            {Fabric.seeded(1), "sm,sim"},
            {Fabric.seeded(2).lending(), "sim"},
            {Fabric.seeded(3).rails(), "sim"}
        };
    }

    public void theFirstPesOfAHostReceiveItsPuts() {
        assertThat(putsReceived(-1)).containsExactly(0, 1, 1, 1, 1, 1);
        assertThat(putsReceived(1)).containsExactly(0, 5, 0, 0, 0, 0);
        assertThat(putsReceived(2)).containsExactly(0, 3, 2, 0, 0, 0);
        assertThat(putsReceived(17)).containsExactly(0, 1, 1, 1, 1, 1);
    }

    public void withARelayOnlyItHearsPutsFromAnotherHost() {
        assertThat(reachedByPuts(0)).containsExactly(1, 2, 3);
        assertThat(reachedByPuts(1)).containsExactly(1);
    }

    /** The PEs at which a put arrives straight from PE 0. */
    private static List<Integer> reachedByPuts(int relays) {
        TestJob job = job(4, Fabric.ideal(), "sm,sim")
                .set("spml_ikrit_use_relays", relays)
                .set("spml_ikrit_verbose", Log.TRACE);
        try (Logs logs = new Logs(List.of("spml/ikrit"))) {
            job.run(shmem -> {
                LongArray cell = shmem.allocateLongs(1);
                for (int pe = 1; shmem.myPe() == 0 && pe < 4; pe++) {
                    cell.on(pe).put(0, 1);
                }
                shmem.barrier();
            });
            return IntStream.range(0, 4)
                    .filter(pe ->
                            logs.of(pe, "spml/ikrit").stream().anyMatch(line -> line.startsWith("from PE 0: PUT")))
                    .boxed()
                    .toList();
        }
    }

    private static List<Integer> putsReceived(int relays) {
        TestJob job = job(6, Fabric.ideal(), "sm,sim").set("spml_tap_use_relays", relays);
        Taps taps = new Taps(job, IkritComponent::new);
        return job.call(shmem -> {
            LongArray cell = shmem.allocateLongs(1);
            for (int pe = 0; shmem.myPe() == 0 && pe < shmem.nPes(); pe++) {
                cell.on(pe).put(0, 10 + pe);
            }
            shmem.barrier();
            assertThat(cell.get(0)).isEqualTo(10 + shmem.myPe());
            Tap<?> tap = taps.at(shmem.myPe());
            return tap.arrived(Wire.PUT_VALUE).size()
                    + tap.arrived(Wire.PUT_VALUE + Wire.TO_RELAY).size();
        });
    }

    @Test(dataProvider = "ways", timeOut = 90_000)
    public void fenceAndQuietCoverRelayedPuts(Fabric fabric, String transports) {
        job(3, fabric, transports).set("spml_ikrit_use_relays", 1).run(shmem -> {
            LongArray cells = shmem.allocateLongs(2000);
            LongArray signals = shmem.allocateLongs(1);
            RemoteLongs far = cells.on(2);
            for (long round = 1; shmem.myPe() == 0 && round <= 40; round++) {
                far.put(0, round);
                shmem.fence();
                assertThat(far.getAndAdd(0, 100)).isEqualTo(round);

                far.setAtomic(1, -1);
                shmem.fence();
                far.put(1, round);
                shmem.quiet();
                assertThat(far.get(1)).isEqualTo(round);

                long[] data = new SplittableRandom(round).longs(600).toArray();
                far.putStrided(2, 3, Span.of(data));
                shmem.quiet();
                long[] back = new long[data.length];
                far.getStrided(2, 3, Span.of(back));
                assertThat(back).isEqualTo(data);

                far.putSignal(0, Span.of(data), signals, 0, Signal.SET, round);
                assertThat(signals.on(2).getAtomic(0)).isEqualTo(round);
                assertThat(far.get(data.length - 1)).isEqualTo(data[data.length - 1]);
            }
        });
    }

    @Test(dataProvider = "ways", timeOut = 90_000)
    public void transfersManyTimesTheCreditArriveWhole(Fabric fabric, String transports) {
        int length = 3 * Relays.WINDOW / Long.BYTES;
        job(4, fabric, transports).set("spml_ikrit_use_relays", 1).run(shmem -> {
            long[] data = new SplittableRandom(1).longs(length).toArray();
            LongArray cells = shmem.allocateLongs(length);
            if (shmem.myPe() == 0) {
                cells.copyFrom(Span.of(data));
                cells.on(2).putAsync(0, cells);
                cells.on(3).put(0, Span.of(data));
            }
            shmem.barrier();
            assertThat(Arrays.equals(cells.toArray(), shmem.myPe() == 1 ? new long[length] : data))
                    .isTrue();
        });
    }

    public void anOriginWithoutCreditWaits() {
        TestJob job = job(3, Fabric.ideal(), "sim").set("spml_tap_use_relays", 1);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            ByteArray cells = shmem.allocateBytes(2 * Relays.WINDOW);
            if (shmem.myPe() == 0) {
                taps.at(0).rewrite(Wire.RELAY_CREDIT, _ -> List.of());
                Thread putter = Thread.ofPlatform().start(() -> cells.on(2).put(0, cells));
                assertThat(putter.join(Duration.ofMillis(200))).isFalse();
                assertThat(relayedBytes(taps)).isLessThanOrEqualTo(Relays.WINDOW);

                taps.at(0).stopRewriting();
                while (!putter.join(Duration.ofMillis(10))) {
                    taps.at(1).channel().post(0, Wire.RELAY_CREDIT, lastCredit(taps), 0, 0, 0);
                }
            }
        });
        assertThat(relayedBytes(taps)).isEqualTo(2 * Relays.WINDOW);
    }

    private static int relayedBytes(Taps taps) {
        return taps.at(1).arrived(Wire.PUT + Wire.TO_RELAY).stream()
                .mapToInt(Tap.Packet::length)
                .sum();
    }

    private static long lastCredit(Taps taps) {
        return taps.at(0).arrived(Wire.RELAY_CREDIT).stream()
                .mapToLong(Tap.Packet::a)
                .max()
                .orElse(0);
    }

    public void aBadRelayedPutIsReportedToItsOrigin() {
        TestJob job = job(3, Fabric.seeded(4), "sim").set("spml_tap_use_relays", 1);
        Taps taps = new Taps(job, IkritComponent::new);
        job.run(shmem -> {
            LongArray cell = shmem.allocateLongs(1);
            for (int pe = 1; shmem.myPe() == 0 && pe <= 2; pe++) {
                int leg = pe == 1 ? Wire.TO_RELAY : Wire.FROM_RELAY;
                taps.at(pe).rewrite(Wire.PUT_VALUE + leg, p -> List.of(p.with(p.a(), -1, p.c(), p.d())));
                cell.on(2).put(0, 1);
                assertThatThrownBy(shmem::quiet).hasMessageContaining("refused a put");
                taps.at(pe).stopRewriting();
            }
        });
    }
}
