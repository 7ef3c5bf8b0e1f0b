package org.jmca.spml.ikrit.rma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import org.testng.annotations.Test;

public class MappedRouteTest {
    private static final int LENGTH = 24;

    @Test
    public void everyStridedOverlapGivesTheResultOfReadingFirst() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(JAVA_LONG, LENGTH);
            for (int count = 1; count <= 6; count++) {
                for (int stride = 1; stride <= 4; stride++) {
                    for (int spread = 0; spread + (count - 1) * stride < LENGTH; spread++) {
                        for (int packed = 0; packed + count <= LENGTH; packed++) {
                            check(memory, true, count, stride, spread, packed);
                            check(memory, false, count, stride, spread, packed);
                        }
                    }
                }
            }
        }
    }

    private static void check(MemorySegment memory, boolean put, int count, int stride, int spread, int packed) {
        long[] expected = LongStream.range(0, LENGTH).toArray();
        memory.copyFrom(MemorySegment.ofArray(expected));
        for (int i = 0; i < count; i++) {
            expected[put ? spread + i * stride : packed + i] = put ? packed + i : spread + i * stride;
        }
        MemorySegment local = memory.asSlice(8L * packed, 8L * count);
        if (put) {
            new MappedRoute(memory).putStrided(8L * spread, 8L * stride, local, 8);
        } else {
            new MappedRoute(memory).getStrided(8L * spread, 8L * stride, local, 8);
        }
        assertThat(memory.toArray(JAVA_LONG))
                .as("put %s: %d elements, stride %d from %d, packed at %d", put, count, stride, spread, packed)
                .isEqualTo(expected);
    }
}
