package org.jmca.btl.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import org.jmca.spi.btl.Receiver;

/** Cuts one peer's byte stream into messages. Its buffer starts small and grows with the traffic, to one message. */
final class FrameReader {
    private static final int FIRST_CAPACITY = 4 << 10;

    /** From this size on, a frame is worth a read of its own, which saves moving part of the next. */
    private static final int LARGE_FRAME = 16 << 10;

    /** Takes the transport's own frames. */
    interface Receipts {
        void requested(long mark);

        void received(long mark);
    }

    private final int source;
    private final int maxPayload;
    private final Receiver receiver;
    private final Receipts receipts;
    private ByteBuffer buffer = ByteBuffer.allocateDirect(FIRST_CAPACITY);
    private MemorySegment memory = MemorySegment.ofBuffer(buffer);
    private int start;
    private int end;
    private int limit = FIRST_CAPACITY;

    FrameReader(int source, int maxPayload, Receiver receiver, Receipts receipts) {
        this.source = source;
        this.maxPayload = maxPayload;
        this.receiver = receiver;
        this.receipts = receipts;
    }

    /**
     * Reads once, and delivers the messages that are now whole.
     *
     * @return the number of bytes read
     * @throws EOFException at the end of the stream
     * @throws ProtocolException if the bytes are no frame; all frames before them have been delivered
     */
    int read(ReadableByteChannel channel) throws IOException {
        int count = channel.read(buffer.limit(limit).position(end));
        if (count < 0) {
            throw new EOFException();
        }
        if (count > 0) {
            end += count;
            makeRoom(deliver());
        }
        return count;
    }

    /** Returns the size of the frame that is not yet whole, as far as it is known. */
    private int deliver() throws ProtocolException {
        while (end - start >= Frame.HEADER) {
            int at = start;
            int length = memory.get(Frame.INT, at + Frame.LENGTH);
            if (length < Frame.RECEIPT || length > maxPayload) {
                throw new ProtocolException("a frame claims " + length + " bytes, and the limit is " + maxPayload);
            }
            int size = Frame.size(length);
            if (end - at < size) {
                return size;
            }
            start = at + size;
            deliver(at, length);
        }
        return Frame.HEADER;
    }

    private void deliver(long at, int length) {
        long a = memory.get(Frame.LONG, at + Frame.A);
        if (length >= 0) {
            receiver.receive(
                    source,
                    memory.get(Frame.INT, at + Frame.TAG),
                    a,
                    memory.get(Frame.LONG, at + Frame.B),
                    memory.get(Frame.LONG, at + Frame.C),
                    memory.get(Frame.LONG, at + Frame.D),
                    memory,
                    at + Frame.HEADER,
                    length);
        } else if (length == Frame.RECEIPT_REQUEST) {
            receipts.requested(a);
        } else {
            receipts.received(a);
        }
    }

    /** Moves the start of the next frame to the front of a buffer that holds it and the header after it. */
    private void makeRoom(int frameSize) {
        MemorySegment old = memory;
        int capacity = buffer.capacity();
        int wanted = frameSize + Frame.HEADER;
        int largest = Frame.size(maxPayload) + Frame.HEADER;
        if (capacity < largest && (wanted > capacity || end == capacity)) {
            buffer = ByteBuffer.allocateDirect(Math.min(largest, Math.max(wanted, 2 * capacity)));
            memory = MemorySegment.ofBuffer(buffer);
        }
        if (start < end && (start > 0 || buffer.capacity() != capacity)) {
            MemorySegment.copy(old, start, memory, 0, end - start);
        }
        end -= start;
        start = 0;
        limit = frameSize >= LARGE_FRAME ? wanted : buffer.capacity();
    }

    int capacity() {
        return buffer.capacity();
    }
}
