package org.jmca.btl.sm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jmca.spi.btl.Receiver;
import org.testng.annotations.Test;

@Test(timeOut = 60_000)
public class RingTest {
    private static final int CAPACITY = 4096 + 128;
    private static final Receiver IGNORE = (_, _, _, _, _, _, _, _, _) -> {};

    private static MemorySegment ring() {
        return Arena.ofAuto().allocate(Ring.footprint(CAPACITY), 128);
    }

    private static byte[] payload(Random random) {
        byte[] bytes = new byte[Math.min(Ring.maxPayload(CAPACITY), random.nextInt(1 << random.nextInt(12)))];
        random.nextBytes(bytes);
        return bytes;
    }

    private static boolean write(Ring.Writer writer, byte[] bytes) {
        int hash = Arrays.hashCode(bytes);
        return writer.tryWrite(
                hash, hash + 1L, hash + 2L, hash + 3L, hash + 4L, MemorySegment.ofArray(bytes), 0, bytes.length);
    }

    public void behavesLikeAQueue() throws Exception {
        for (int seed = 0; seed < 10; seed++) {
            var random = new Random(seed);
            MemorySegment ring = ring();
            var writer = new Ring.Writer(ring);
            var reader = new Ring.Reader(ring, 3);
            Queue<byte[]> model = new ArrayDeque<>();
            for (int round = 0; round < 100; round++) {
                for (int writes = random.nextInt(40); writes > 0; writes--) {
                    byte[] bytes = payload(random);
                    if (write(writer, bytes)) {
                        model.add(bytes);
                    } else {
                        assertThat(model)
                                .as("an empty ring refused; seed %d", seed)
                                .isNotEmpty();
                    }
                }
                reader.read((source, tag, a, b, c, d, buffer, offset, length) -> {
                    long hash = Arrays.hashCode(model.element());
                    assertThat(new long[] {source, tag, a, b, c, d, (buffer.address() + offset) % 8})
                            .containsExactly(3, hash, hash + 1, hash + 2, hash + 3, hash + 4, 0);
                    assertThat(buffer.asSlice(offset, length).toArray(JAVA_BYTE))
                            .isEqualTo(model.remove());
                });
                assertThat(model).as("seed %d", seed).isEmpty();
            }
        }
    }

    public void aReaderOnAnotherThreadSeesOnlyWholeMessagesInOrder() throws Exception {
        int count = 20_000;
        MemorySegment ring = ring();
        var sending = CompletableFuture.runAsync(() -> {
            var writer = new Ring.Writer(ring);
            var random = new Random(1);
            for (int i = 0; i < count; i++) {
                for (byte[] bytes = payload(random); !write(writer, bytes); ) {
                    Thread.yield();
                }
            }
        });
        var reader = new Ring.Reader(ring, 0);
        var random = new Random(1);
        int[] intact = {0};
        while (!sending.isDone() || reader.hasMessage()) {
            reader.read((_, _, _, _, _, _, buffer, offset, length) -> intact[0] +=
                    Arrays.equals(buffer.asSlice(offset, length).toArray(JAVA_BYTE), payload(random)) ? 1 : 0);
            Thread.yield();
        }
        assertThat(intact[0]).isEqualTo(count);
    }

    public void aPayloadThatCannotBeSentLeavesNothingBehind() throws Exception {
        MemorySegment ring = ring();
        var writer = new Ring.Writer(ring);
        var reader = new Ring.Reader(ring, 0);
        for (int round = 0; round < 20; round++) {
            assertThatThrownBy(() -> writer.tryWrite(1, 0, 0, 0, 0, MemorySegment.NULL, 0, 1000))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> write(writer, new byte[2000])).hasMessageContaining("0 to 1056 bytes");
            assertThat(reader.hasMessage()).isFalse();
            assertThat(write(writer, new byte[500])).isTrue();
            assertThat(reader.read(IGNORE)).isPositive();
        }
    }

    public void corruptRecordsAreRefusedAndNeverLeadOutsideTheRing() {
        int refused = 0;
        for (int seed = 0; seed < 500; seed++) {
            var random = new Random(seed);
            MemorySegment ring = ring();
            for (long at = 0; at < ring.byteSize(); at += 64) {
                ring.set(JAVA_LONG, at, random.nextInt(8) == 0 ? random.nextLong() : random.nextInt(-1, 1200));
            }
            try {
                new Ring.Reader(ring, 0)
                        .read((_, _, _, _, _, _, buffer, offset, length) ->
                                assertThat(offset + length).isBetween(offset, buffer.byteSize()));
            } catch (Ring.CorruptException e) {
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }
}
