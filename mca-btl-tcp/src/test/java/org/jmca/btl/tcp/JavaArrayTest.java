package org.jmca.btl.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.fixtures.FakeJob;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Landing;
import org.jmca.spi.btl.Receiver;
import org.testng.annotations.Test;

/** Payloads that the kernel reads from Java arrays, and writes to them. */
@Test(timeOut = 60_000)
public class JavaArrayTest {
    /** Has every payload land at the offset in its first word. */
    private static final class Target implements Receiver {
        MemorySegment place;
        int landed;

        @Override
        public boolean landing(int source, int tag, long a, long b, long c, long d, int length, Landing landing) {
            return landing.at(place, a);
        }

        @Override
        public void receive(int source, int tag, long a, long b, long c, long d, MemorySegment in, long at, int n) {
            landed += in.equals(place) && at == a ? 1 : 0;
        }
    }

    private static Pes pairWith(Target target) {
        FakeJob job = FakeJob.onOneHost(2).set("btl_tcp_max_payload", "2m");
        job.pe(1).provide(target);
        return new Pes(job);
    }

    public void aLentArrayIsReadInPlaceAndLandsInAnArray() {
        var target = new Target();
        float[] source = new float[400_003];
        float[] destination = new float[source.length];
        target.place = MemorySegment.ofArray(destination);
        try (Pes pes = pairWith(target)) {
            Endpoint endpoint = pes.get(0).to(1);
            var returned = new AtomicInteger();
            MemorySegment memory = MemorySegment.ofArray(source);
            int length = Float.BYTES * (source.length - 2);
            assertThat(endpoint.tryLend(1, 4, 0, 0, 0, memory, 4, length, _ -> returned.incrementAndGet()))
                    .isTrue();
            // There is no connection yet, so only a transport that has made no copy sends these values.
            for (int i = 1; i < source.length - 1; i++) {
                source[i] = i;
            }
            pes.pollUntil(() -> returned.get() == 1 && target.landed == 1);
            assertThat(Arrays.mismatch(destination, source)).isEqualTo(-1);
        }
    }

    public void aSentArrayMayChangeAtOnceAlsoWhenTheKernelTakesOnlyPartOfIt() {
        try (Pes pes = Pes.connected()) {
            var random = new Random(1);
            List<byte[]> sent = new ArrayList<>();
            for (boolean room = true; room; ) {
                byte[] array = new byte[100_000 + random.nextInt(100_000)];
                random.nextBytes(array);
                room = pes.get(0).to(1).trySend(1, 0, 0, 0, 0, MemorySegment.ofArray(array), 3, array.length - 3);
                if (room) {
                    sent.add(Arrays.copyOfRange(array, 3, array.length));
                }
                Arrays.fill(array, (byte) 0);
            }
            pes.pollUntil(pes.get(0).transport()::drained);
            assertThat(pes.job.pe(1).received).hasSameSizeAs(sent);
            for (int i = 0; i < sent.size(); i++) {
                assertThat(Arrays.mismatch(pes.job.pe(1).received.get(i).bytes(), sent.get(i)))
                        .isEqualTo(-1);
            }
        }
    }

    public void aPlaceThatIsFreedInMidFrameHoldsUpNoLaterFrame() {
        var target = new Target();
        Arena arena = Arena.ofShared();
        target.place = arena.allocate(2 << 20);
        try (Pes pes = pairWith(target)) {
            byte[] ones = new byte[2 << 20];
            Arrays.fill(ones, (byte) 1);
            assertThat(pes.get(0).to(1).trySend(1, 0, 0, 0, 0, MemorySegment.ofArray(ones), 0, ones.length))
                    .isTrue();
            pes.pollUntil(() -> target.place.get(ValueLayout.JAVA_BYTE, 0) == 1);
            assertThat(target.landed).isZero();
            arena.close();
            pes.pollUntil(pes.get(0).transport()::drained);
            assertThat(pes.failures()).isEmpty();
        }
    }
}
