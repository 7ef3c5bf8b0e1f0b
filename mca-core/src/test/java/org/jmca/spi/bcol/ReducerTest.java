package org.jmca.spi.bcol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class ReducerTest {
    @DataProvider
    Object[] reductions() {
        List<Reduction> all = new ArrayList<>();
        for (ElementType type : ElementType.values()) {
            for (Operator operator : Operator.values()) {
                if (!(type.isFloating() && operator.isBitwise())) {
                    all.add(new Reduction(type, operator));
                }
            }
        }
        return all.toArray();
    }

    /** A result must not depend on whether its data was small enough to ride in an envelope. */
    @Test(dataProvider = "reductions")
    public void agreesWithEnvelopesAcrossTiles(Reduction reduction) {
        Random random = new Random(1);
        int words = 2 * Reducer.TILE_BYTES / Long.BYTES + 3;
        long[] a = random.longs(words).toArray();
        long[] b = random.longs(words).toArray();
        long[] result = a.clone();
        MemorySegment inPlace = MemorySegment.ofArray(result);

        new Reducer().combine(reduction, inPlace, 0, inPlace, 0, MemorySegment.ofArray(b), 0, inPlace.byteSize());

        long[] expected = new long[words];
        for (int i = 0; i < words; i++) {
            expected[i] = reduction.combineWords(a[i], b[i]);
        }
        assertThat(elements(reduction, result)).isEqualTo(elements(reduction, expected));
    }

    @Test(dataProvider = "reductions")
    public void nativeMemoryGivesWhatArraysDoAtAnyOffset(Reduction reduction) {
        Random random = new Random(3);
        int size = 8 * Reducer.TILE_BYTES + 3 * Long.BYTES;
        long[] a = random.longs(size / Long.BYTES + 4).toArray();
        MemorySegment b = MemorySegment.ofArray(random.longs(a.length).toArray());
        long[] expected = a.clone();
        new Reducer().combine(reduction, MemorySegment.ofArray(expected), 8, MemorySegment.ofArray(a), 16, b, 3, size);

        try (Arena arena = Arena.ofConfined()) {
            MemorySegment nativeA = arena.allocateFrom(ValueLayout.JAVA_LONG, a);
            MemorySegment nativeB = arena.allocate(b.byteSize()).copyFrom(b);
            MemorySegment result = arena.allocateFrom(ValueLayout.JAVA_LONG, a);
            new Reducer().combine(reduction, result, 8, nativeA, 16, nativeB, 3, size);

            assertThat(elements(reduction, result.toArray(ValueLayout.JAVA_LONG)))
                    .isEqualTo(elements(reduction, expected));
        }
    }

    @Test(dataProvider = "reductions")
    public void theIdentityChangesNothing(Reduction reduction) {
        long mask = -1L >>> (Long.SIZE - Byte.SIZE * reduction.type().width());
        for (long word : new Random(2).longs(200).toArray()) {
            long[] combined = {reduction.combineWords(word & mask, reduction.identity() & mask) & mask};
            assertThat(elements(reduction, combined)).isEqualTo(elements(reduction, new long[] {word & mask}));
        }
    }

    @Test
    public void bitwiseOperatorsRefuseFloatingPoint() {
        assertThatThrownBy(() -> new Reduction(ElementType.FLOAT, Operator.XOR))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("SUM, PRODUCT, MIN or MAX");
    }

    /** As arrays of their own type, in which all NaNs are equal. */
    private static Object elements(Reduction reduction, long[] words) {
        MemorySegment memory = MemorySegment.ofArray(words);
        return switch (reduction.type()) {
            case FLOAT -> memory.toArray(ValueLayout.JAVA_FLOAT);
            case DOUBLE -> memory.toArray(ValueLayout.JAVA_DOUBLE);
            default -> words;
        };
    }
}
