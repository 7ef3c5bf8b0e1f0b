package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Network;

/**
 * Sends numbered streams of active messages, and checks each that arrives. A message's contents follow from its source,
 * stream and number. A receiver's exception fails the job.
 */
final class Courier {
    private static final int STREAMS = 256;

    private final Pe<?> pe;
    private final Channel channel;
    private final long[][] expected;
    private final AtomicInteger received = new AtomicInteger();

    /** Every PE makes one at the same point. */
    Courier(Pe<?> pe) {
        this.pe = pe;
        this.expected = new long[pe.count][STREAMS];
        this.channel = pe.service(Network.class).channel("contract", this::receive);
        pe.sync();
    }

    /** The payload is cut from this memory, 8 bytes in. */
    MemorySegment memoryFor(int stream, long number, int length) {
        return Pe.bytes(seedOf(pe.me, stream, number), 8L + length);
    }

    boolean trySend(int target, int stream, long number, MemorySegment memory) {
        int length = (int) memory.byteSize() - 8;
        return channel.trySend(target, stream, number, length, ~number, Long.MIN_VALUE + pe.me, memory, 8, length);
    }

    boolean tryLend(int target, int stream, long number, MemorySegment memory, Completion returned) {
        int length = (int) memory.byteSize() - 8;
        return channel.tryLend(
                target, stream, number, length, ~number, Long.MIN_VALUE + pe.me, memory, 8, length, returned);
    }

    void send(int target, int stream, long number, int length) {
        MemorySegment memory = memoryFor(stream, number, length);
        pe.await("room in the transport", () -> trySend(target, stream, number, memory));
        memory.fill((byte) 0);
    }

    int received() {
        return received.get();
    }

    /** Waits for that many in all, and makes sure that no more come. */
    void expectInAll(int count) {
        pe.await(count + " messages", () -> received.get() >= count);
        pe.sync();
        assertEquals(received.get(), count, "the number of messages");
    }

    private void receive(
            int source, int stream, long a, long b, long c, long d, MemorySegment buffer, long offset, int length) {
        long number = expected[source][stream]++;
        assertEquals(a, number, "messages arrive once and in order; this one's number");
        assertEquals(length, b, "the payload's length");
        assertEquals(c, ~number, "the third word");
        assertEquals(d, Long.MIN_VALUE + source, "the fourth word");
        if (length > 0) {
            assertTrue(buffer.isNative() && (buffer.address() + offset) % 8 == 0, "a payload is native and aligned");
            MemorySegment sent =
                    Pe.bytes(seedOf(source, stream, number), 8L + length).asSlice(8);
            Pe.assertSameBytes(buffer.asSlice(offset, length), sent, "the payload");
        }
        received.incrementAndGet();
    }

    private static long seedOf(int source, int stream, long number) {
        return ((long) source << 48) + ((long) stream << 32) + number;
    }
}
