package org.jmca.spi.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.testng.annotations.Test;

/** Random views of views, compared with lists of their bytes' positions. */
public class LocalBufferTest {
    private static final int BYTES = 480;

    @SuppressWarnings("ArrayRecordComponent")
    private record View(LocalBuffer buffer, int[] bytes) {
        View select(LocalBuffer part, int from, int stride, int blocks, int block) {
            int width = buffer.width();
            int[] chosen = IntStream.range(0, blocks * block * width)
                    .map(i -> bytes[(from + i / (block * width) * stride) * width + i % (block * width)])
                    .toArray();
            return new View(part, chosen);
        }

        View slice(int from, int count) {
            return select(buffer.slice(from, count), from, count, 1, count);
        }

        int length() {
            return (int) buffer.length();
        }
    }

    @Test
    public void viewsReadWriteOverlapAndCopyAsTheirModels() {
        Random random = new Random(16);
        for (int round = 0; round < 3000; round++) {
            int width = 1 << random.nextInt(4);
            byte[] memory = new byte[BYTES];
            random.nextBytes(memory);
            View one = anyView(random, memory, width);
            View other = anyView(random, memory, round % 4 == 0 ? 1 << random.nextInt(4) : width);

            checkShape(one);
            checkPiece(random, one, memory);
            boolean shared = Arrays.stream(one.bytes).anyMatch(at -> Arrays.binarySearch(other.bytes, at) >= 0);
            assertThat(one.buffer.overlaps(other.buffer)).as("round %d", round).isEqualTo(shared);
            if (other.buffer.width() == width) {
                int length = Math.min(one.length(), other.length());
                checkCopy(one.slice(0, length), other.slice(other.length() - length, length), memory);
            }
        }
    }

    @Test
    public void columnsOfOneMatrixOverlapOnlyIfTheyShareAnElement() {
        LocalBuffer matrix = LocalBuffer.of(MemorySegment.ofArray(new int[64]), Integer.BYTES);
        LocalBuffer twin = LocalBuffer.of(MemorySegment.ofArray(new int[64]), Integer.BYTES);
        for (int column = 0; column < 14; column++) {
            LocalBuffer pair = matrix.strided(column, 8, 6, 2);
            assertThat(pair.overlaps(matrix.strided(3, 8, 8, 1))).isEqualTo(column % 8 == 2 || column % 8 == 3);
            assertThat(pair.overlaps(twin)).isFalse();
            assertThat(pair.coincides(matrix.slice(1, 63).strided(2, 8, 6, 2))).isEqualTo(column == 3);
        }
    }

    @Test
    public void aViewThatDoesNotFitIsRefused() {
        LocalBuffer ten = LocalBuffer.of(MemorySegment.ofArray(new byte[10]), 1);
        long huge = Long.MAX_VALUE;
        long[][] outside = {
            {-1, 1, 1, 1},
            {11, 1, 0, 1},
            {0, 5, 3, 1},
            {1, 5, 2, 5},
            {0, 1, -1, 1},
            {0, 1, 1, -1},
            {0, huge, 2, 1},
            {0, 2, huge, 2},
            {1, huge, 1, huge},
            {0, 1L << 32, (1L << 32) + 1, 1}
        };
        for (long[] view : outside) {
            assertThatThrownBy(() -> ten.strided(view[0], view[1], view[2], view[3]), Arrays.toString(view))
                    .isInstanceOf(IndexOutOfBoundsException.class)
                    .hasMessageContaining("do not fit length 10");
        }
        assertThatThrownBy(() -> ten.strided(0, 0, 2, 1)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> ten.strided(0, 2, 2, 3)).hasMessageContaining("at least 3");
        assertThat(ten.strided(9, huge, 1, 1).length()).isOne();
        assertThat(ten.strided(10, 3, 0, 2).length()).isZero();
    }

    private static View anyView(Random random, byte[] memory, int width) {
        View view = new View(
                LocalBuffer.of(MemorySegment.ofArray(memory), width),
                IntStream.range(0, BYTES).toArray());
        for (int depth = random.nextInt(4); depth > 0 && view.length() > 8; depth--) {
            int from = random.nextInt(4);
            int block = 1 + random.nextInt(2) * random.nextInt(4);
            int stride = block + random.nextInt(4);
            int blocks = (view.length() - from - block) / stride + 1;
            view = view.select(view.buffer.strided(from, stride, blocks, block), from, stride, blocks, block);
            int skipped = random.nextInt(1 + view.length() / 3);
            view = view.slice(skipped, view.length() - skipped - random.nextInt(1 + view.length() / 2));
        }
        return view;
    }

    private static void checkShape(View view) {
        int size = view.bytes.length;
        assertThat(view.buffer.byteSize()).isEqualTo(size);
        assertThat(view.buffer.hasGaps()).isEqualTo(size > 0 && view.bytes[size - 1] - view.bytes[0] >= size);
    }

    private static void checkPiece(Random random, View view, byte[] memory) {
        int from = random.nextInt(view.length() + 1);
        int count = random.nextInt(view.length() - from + 1);
        int[] positions = view.slice(from, count).bytes;
        byte[] packed = new byte[3 + positions.length];
        byte[] expected = memory.clone();

        view.buffer.read(from, count, MemorySegment.ofArray(packed), 3);
        for (int i = 0; i < positions.length; i++) {
            packed[3 + i]++;
            expected[positions[i]]++;
        }
        view.buffer.write(from, count, MemorySegment.ofArray(packed), 3);

        assertThat(memory).isEqualTo(expected);
    }

    private static void checkCopy(View destination, View source, byte[] memory) {
        byte[] expected = memory.clone();
        for (int i = 0; i < source.bytes.length; i++) {
            expected[destination.bytes[i]] = memory[source.bytes[i]];
        }

        destination.buffer.copyFrom(source.buffer);

        assertThat(memory).isEqualTo(expected);
        assertThat(destination.buffer.coincides(source.buffer))
                .isEqualTo(Arrays.equals(destination.bytes, source.bytes));
    }
}
