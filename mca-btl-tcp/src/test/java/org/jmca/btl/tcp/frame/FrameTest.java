package org.jmca.btl.tcp.frame;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import org.jmca.spi.btl.Receiver;
import org.testng.annotations.Test;

/** Seeded properties of the encoder and the decoder, over a stream that is cut at random places. */
@Test(timeOut = 60_000)
public class FrameTest {
    private static final int MAX_PAYLOAD = 40_000;
    private static final int QUEUE_SIZE = 50_000;

    private record Message(int tag, List<Long> words, ByteBuffer payload) {}

    /** Takes and gives bytes in pieces of random sizes, 0 included. */
    private static final class Choppy implements ByteStream {
        private final ByteArrayOutputStream written = new ByteArrayOutputStream();
        private final Random random;
        private final ByteBuffer unread;

        Choppy(Random random, byte[] stream) {
            this.random = random;
            this.unread = ByteBuffer.wrap(stream);
        }

        private int piece() {
            return random.nextInt(1 << random.nextInt(18));
        }

        @Override
        public int read(FrameBuffer into, int at, int length) throws EOFException {
            return read(into.memory(), at, length);
        }

        @Override
        public int read(MemorySegment into, long at, int length) throws EOFException {
            MemorySegment place = into.asSlice(at, length);
            assertThat(length).isPositive();
            if (!unread.hasRemaining()) {
                throw new EOFException();
            }
            byte[] bytes = new byte[Math.min(piece(), Math.min((int) place.byteSize(), unread.remaining()))];
            unread.get(bytes);
            place.copyFrom(MemorySegment.ofArray(bytes));
            return bytes.length;
        }

        @Override
        public int write(FrameBuffer from, int at, int length, boolean more) {
            assertThat((at + length) % Long.BYTES)
                    .as("the next frame's misalignment, which could tear its elements")
                    .isZero();
            return write(from.memory(), at, length, more);
        }

        @Override
        public int write(MemorySegment from, long at, int length, boolean more) {
            int count = Math.min(piece(), length);
            written.writeBytes(from.asSlice(at, count).toArray(JAVA_BYTE));
            return count;
        }
    }

    private static final class Sink implements Receiver, FrameReader.Receipts {
        private final List<Message> messages = new ArrayList<>();
        private final FrameReader reader = new FrameReader(Arena.ofAuto(), 0, MAX_PAYLOAD, this, this);
        private final MemorySegment place = Arena.ofAuto().allocate(MAX_PAYLOAD, Long.BYTES);
        private IntPredicate lands = _ -> false;
        private int landings;

        /** Returns what ended the stream. */
        Throwable readAll(Random random, byte[] stream) {
            var channel = new Choppy(random, stream);
            return catchThrowable(() -> {
                while (true) {
                    reader.read(channel);
                }
            });
        }

        @Override
        public void receive(int from, int tag, long a, long b, long c, long d, MemorySegment in, long at, int n) {
            assertThat((in.address() + at) % Long.BYTES).isZero();
            landings += in.address() == place.address() ? 1 : 0;
            messages.add(new Message(
                    tag, List.of(a, b, c, d), ByteBuffer.wrap(in.asSlice(at, n).toArray(JAVA_BYTE))));
        }

        @Override
        public MemorySegment landing(int from, int tag, long a, long b, long c, long d, int length) {
            return lands.test(tag) ? place.asSlice(0, length) : null;
        }

        @Override
        public void requested(long mark) {}

        @Override
        public void received(long mark) {}
    }

    private static List<Message> messages(Random random, int count, int maxLength) {
        List<Message> messages = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            byte[] payload = new byte[Math.min(maxLength, random.nextInt(1 << random.nextInt(18)))];
            random.nextBytes(payload);
            messages.add(new Message(random.nextInt(), random.longs(4).boxed().toList(), ByteBuffer.wrap(payload)));
        }
        return messages;
    }

    private static byte[] encode(Random random, List<Message> messages) throws IOException {
        var queue = new FrameQueue(Arena.ofAuto(), QUEUE_SIZE, MAX_PAYLOAD);
        var channel = new Choppy(random, new byte[0]);
        for (Message message : messages) {
            boolean lend = random.nextInt(3) == 0;
            boolean copyTheRest = lend && random.nextBoolean();
            while (random.nextInt(3) == 0
                    || (copyTheRest && !queue.couldCopy(message.payload.remaining()))
                    || !tryAdd(queue, message, lend)) {
                queue.writeTo(channel);
            }
            if (copyTheRest) {
                queue.writeTo(channel);
                queue.copyLoan();
            }
        }
        while (!queue.isEmpty()) {
            queue.writeTo(channel);
        }
        assertThat(queue.capacity()).isLessThanOrEqualTo(QUEUE_SIZE);
        return channel.written.toByteArray();
    }

    private static boolean tryAdd(FrameQueue queue, Message message, boolean lend) {
        long[] w = message.words.stream().mapToLong(Long::longValue).toArray();
        byte[] bytes = MemorySegment.ofBuffer(message.payload).toArray(JAVA_BYTE);
        return lend
                ? queue.tryBorrow(message.tag, w[0], w[1], w[2], w[3], MemorySegment.ofArray(bytes), 0, bytes.length)
                : queue.tryCopy(message.tag, w[0], w[1], w[2], w[3], MemorySegment.ofArray(bytes), 0, bytes.length);
    }

    public void messagesSurviveAnyCutting() throws IOException {
        for (int seed = 0; seed < 50; seed++) {
            var random = new Random(seed);
            List<Message> messages = messages(random, 60, MAX_PAYLOAD);
            var sink = new Sink();
            assertThat(sink.readAll(random, encode(random, messages))).isInstanceOf(EOFException.class);
            assertThat(sink.messages).as("seed %d", seed).isEqualTo(messages);
        }
    }

    public void payloadsThatLandInTheirPlaceSurviveAnyCutting() throws IOException {
        int landings = 0;
        for (int seed = 0; seed < 50; seed++) {
            var random = new Random(seed);
            List<Message> messages = messages(random, 60, MAX_PAYLOAD);
            var sink = new Sink();
            sink.lands = tag -> tag % 3 != 0;
            assertThat(sink.readAll(random, encode(random, messages))).isInstanceOf(EOFException.class);
            assertThat(sink.messages).as("seed %d", seed).isEqualTo(messages);
            landings += sink.landings;
        }
        assertThat(landings).isGreaterThan(50);
    }

    public void aMessageWhosePlaceIsWithdrawnIsDroppedAndNoOther() throws IOException {
        for (int seed = 0; seed < 50; seed++) {
            var random = new Random(seed);
            List<Message> messages = messages(random, 10, 100);
            List<Message> sent = new ArrayList<>(messages);
            sent.add(5, new Message(0, List.of(1L, 2L, 3L, 4L), ByteBuffer.allocate(MAX_PAYLOAD)));
            var sink = new Sink();
            var asked = new AtomicInteger();
            sink.lands = _ -> asked.incrementAndGet() != 2;
            assertThat(sink.readAll(random, encode(random, sent))).isInstanceOf(EOFException.class);
            assertThat(sink.messages).as("seed %d", seed).isEqualTo(messages);
        }
    }

    public void aTruncatedStreamYieldsExactlyItsWholeMessages() throws IOException {
        for (int seed = 0; seed < 200; seed++) {
            var random = new Random(seed);
            List<Message> messages = messages(random, 10, 100);
            byte[] stream = encode(random, messages);
            int left = random.nextInt(stream.length);
            var sink = new Sink();
            assertThat(sink.readAll(random, Arrays.copyOf(stream, left))).isInstanceOf(EOFException.class);
            int whole = 0;
            while ((left -= Frame.size(messages.get(whole).payload.remaining())) >= 0) {
                whole++;
            }
            assertThat(sink.messages).as("seed %d", seed).isEqualTo(messages.subList(0, whole));
        }
    }

    public void corruptionEndsInAnErrorAndBoundedMemory() throws IOException {
        int refused = 0;
        for (int seed = 0; seed < 500; seed++) {
            var random = new Random(seed);
            byte[] stream = encode(random, messages(random, 10, 30));
            for (int flips = 0; flips < 5; flips++) {
                stream[random.nextInt(stream.length)] ^= (byte) random.nextInt();
            }
            var sink = new Sink();
            Throwable end = sink.readAll(random, stream);
            assertThat(end).as("seed %d", seed).isInstanceOfAny(EOFException.class, ProtocolException.class);
            assertThat(sink.reader.capacity()).isLessThanOrEqualTo(MAX_PAYLOAD + 4 * Frame.HEADER);
            refused += end instanceof ProtocolException ? 1 : 0;
        }
        assertThat(refused).isPositive();
    }

    public void buffersStaySmallUnderLightTraffic() throws IOException {
        var random = new Random(3);
        var queue = new FrameQueue(Arena.ofAuto(), QUEUE_SIZE, MAX_PAYLOAD);
        var sink = new Sink();
        assertThat(queue.capacity()).isZero();
        for (Message message : messages(random, 1_000, 64)) {
            var out = new Choppy(random, new byte[0]);
            assertThat(tryAdd(queue, message, false)).isTrue();
            while (!queue.isEmpty()) {
                queue.writeTo(out);
            }
            assertThat(sink.readAll(random, out.written.toByteArray())).isInstanceOf(EOFException.class);
        }
        assertThat(queue.capacity() + sink.reader.capacity()).isEqualTo(5 << 10);
    }
}
