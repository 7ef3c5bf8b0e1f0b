package org.jmca.spml.ikrit.rma;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.List;
import org.jmca.spi.job.Heap;
import org.testng.annotations.Test;

public class WireTest {
    private static final int SIZE = 256;

    /** The model cannot overflow, which is what a check on numbers from the wire is likely to get wrong. */
    @Test
    public void checkAcceptsExactlyTheAlignedRangesInsideTheSegment() {
        MemorySegment segment = MemorySegment.ofArray(new long[SIZE / Long.BYTES]);
        long[] edges = {-8, -1, 0, 1, 4, 8, 12, 64, SIZE - 8, SIZE - 1, SIZE, Integer.MAX_VALUE - 7, 1L << 52};
        long[] strides = {Long.MIN_VALUE, -8, 0, 1, 4, 8, 24, SIZE - 8, SIZE, 1L << 62, Long.MAX_VALUE - 7};
        int accepted = 0;
        for (long offset : edges) {
            for (long length : edges) {
                for (long stride : strides) {
                    for (int width : new int[] {-1, 0, 1, 2, 4, 8, 16}) {
                        long shape = (long) width << 32 | Integer.toUnsignedLong((int) length);
                        boolean valid = Wire.check(segment, Heap.locationOf(0, offset), stride, shape) == Wire.NO_FAULT;
                        assertThat(valid)
                                .as("offset %d, length %d, stride %d, width %d", offset, length, stride, width)
                                .isEqualTo(fits(offset, (int) length, stride, width));
                        accepted += valid ? 1 : 0;
                    }
                }
            }
        }
        assertThat(accepted).isPositive();
    }

    private static boolean fits(long offset, int length, long stride, int width) {
        if (!List.of(1, 2, 4, 8).contains(width) || offset < 0 || length <= 0 || stride < 0) {
            return false;
        }
        BigInteger end = BigInteger.valueOf(stride == 0 ? width : stride)
                .multiply(BigInteger.valueOf(length / width - 1))
                .add(BigInteger.valueOf(offset + width));
        boolean aligned = offset % width == 0 && length % width == 0 && stride % width == 0;
        return aligned && end.compareTo(BigInteger.valueOf(SIZE)) <= 0;
    }

    @Test
    public void aDumpNamesAnyKind() {
        assertThat(Wire.dump(Wire.RELAY_CREDIT, 1, -1, 0, 42, 8))
                .isEqualTo("RELAY_CREDIT [0x1 0xffffffffffffffff 0x0 0x2a] 8 bytes");
        assertThat(Wire.dump(Wire.PUT + Wire.TO_RELAY, 0, 0, 0, 0, 0)).startsWith("PUT+TO_RELAY [");
        assertThat(Wire.dump(Wire.MARK + Wire.FROM_RELAY, 0, 0, 0, 0, 0)).startsWith("MARK+FROM_RELAY [");
        assertThat(Wire.dump(12, 0, 0, 0, 0, 0)).startsWith("kind 12 [");
        assertThat(Wire.dump(49, 0, 0, 0, 0, 0)).startsWith("kind 49 [");
        assertThat(Wire.dump(-1, 0, 0, 0, 0, 0)).startsWith("kind -1 [");
    }
}
