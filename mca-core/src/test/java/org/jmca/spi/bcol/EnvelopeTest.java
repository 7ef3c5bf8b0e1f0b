package org.jmca.spi.bcol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.testng.annotations.Test;

public class EnvelopeTest {
    private static final Reduction SUM = new Reduction(ElementType.LONG, Operator.SUM);

    @Test
    public void matchingCallsCombineTheirPayloads() {
        Envelope merged = merge(List.of(envelope(7, 3, 2, 10), envelope(7, 3, 0, 20), envelope(7, 3, 1, 12)));

        assertThat(merged.mismatch()).isNull();
        assertThat(merged.call()).isEqualTo(new Envelope.Call(7, 3, 0));
        assertThat(merged.word()).isEqualTo(42);
    }

    @Test
    public void everyOrderOfMergingReportsTheSameTwoCalls() {
        for (int seed = 0; seed < 50; seed++) {
            List<Envelope> all = new ArrayList<>(List.of(
                    envelope(7, 3, 0, 1),
                    envelope(7, 3, 1, 1),
                    envelope(7, 4, 2, 1),
                    envelope(9, 0, 3, 1),
                    envelope(9, 0, 4, 1)));
            Collections.shuffle(all, new Random(seed));

            Envelope merged = merge(List.of(merge(all.subList(0, 2)), merge(all.subList(2, 5))));

            assertThat(merged.call()).isEqualTo(new Envelope.Call(7, 3, 0));
            assertThat(merged.mismatch()).isEqualTo(new Envelope.Call(9, 0, 3));
        }
    }

    @Test
    public void corruptOrTruncatedBytesAreRefusedOrHarmless() {
        Random random = new Random(3);
        int refused = 0;
        for (int round = 0; round < 2_000; round++) {
            long[] words = {7, 3, random.nextInt(200) - 20, random.nextLong(), random.nextLong(), random.nextLong()};
            MemorySegment bytes = MemorySegment.ofArray(words).asSlice(0, 8L * random.nextInt(words.length + 1));
            Envelope envelope = envelope(7, 3, 0, 1);

            Throwable thrown = catchThrowable(() -> envelope.merge(bytes, 0));

            if (thrown != null) {
                refused++;
                assertThat(thrown).isInstanceOfAny(IllegalArgumentException.class, IndexOutOfBoundsException.class);
            }
            assertThat(envelope.size()).isLessThanOrEqualTo(Envelope.MAX_BYTES);
        }
        assertThat(refused).isBetween(1, 1_999);
    }

    private static Envelope envelope(long signature, long argument, int pe, long word) {
        Envelope envelope = new Envelope();
        envelope.begin(signature, argument, pe, SUM);
        envelope.carryWord(word);
        return envelope;
    }

    private static Envelope merge(List<Envelope> envelopes) {
        MemorySegment wire = MemorySegment.ofArray(new long[Envelope.MAX_BYTES / Long.BYTES]);
        for (Envelope other : envelopes.subList(1, envelopes.size())) {
            other.writeTo(wire, 0);
            envelopes.getFirst().merge(wire, 0);
        }
        return envelopes.getFirst();
    }
}
