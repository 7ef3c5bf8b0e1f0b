package org.jmca.btl.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jmca.spi.btl.Receiver;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one peer's byte stream into messages. Its buffer starts small and grows with the traffic, to one message. A
 * large payload bypasses it if the receiver names a {@linkplain Receiver#landing place}.
 */
final class FrameReader {
    private static final int FIRST_CAPACITY = 4 << 10;
    /** From this size on, a frame is worth a read of its own, which saves moving part of the next. */
    private static final int LARGE_FRAME = 16 << 10;
    /** The most that is read in the hope of small frames. */
    private static final int LONGEST_GUESS = 32 << 10;
    /** The kernel copies up to twice as fast between places that are aligned alike. */
    private static final int CACHE_LINE = 64;

    private static final int NOT_LANDING = -1;

    /** Takes the transport's own frames. */
    interface Receipts {
        void requested(long mark);

        void received(long mark);
    }

    private final int source;
    private final int maxPayload;
    private final Receiver receiver;
    private final Receipts receipts;
    private Block block = Block.allocate(FIRST_CAPACITY);
    private int start;
    private int end;
    private int limit = FIRST_CAPACITY;
    /** How much of the payload of the header at {@code start} has bypassed the buffer. */
    private int landed = NOT_LANDING;

    private boolean dropping;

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
    int read(ByteStream stream) throws IOException {
        if (landed != NOT_LANDING) {
            return land(stream);
        }
        int count = unlessEnded(stream.read(block, end, limit - end));
        if (count > 0) {
            end += count;
            int size = deliverWhole();
            if (size < LARGE_FRAME || !startLanding()) {
                makeRoom(size);
            }
        }
        return count;
    }

    private static int unlessEnded(int count) throws EOFException {
        if (count < 0) {
            throw new EOFException();
        }
        return count;
    }

    /** Returns the size of the frame that is not yet whole, as far as it is known. */
    private int deliverWhole() throws ProtocolException {
        while (end - start >= Frame.HEADER) {
            int at = start;
            int length = length();
            if (length < Frame.RECEIPT || length > maxPayload) {
                throw new ProtocolException("a frame claims " + length + " bytes, and the limit is " + maxPayload);
            }
            int size = Frame.size(length);
            if (end - at < size) {
                return size;
            }
            start = at + size;
            deliver(at, block.memory(), at + Frame.HEADER, length);
        }
        return Frame.HEADER;
    }

    private void deliver(int header, MemorySegment payload, int offset, int length) {
        ByteBuffer words = block.words();
        long a = words.getLong(header + Frame.A);
        if (length >= 0) {
            receiver.receive(
                    source,
                    words.getInt(header + Frame.TAG),
                    a,
                    words.getLong(header + Frame.B),
                    words.getLong(header + Frame.C),
                    words.getLong(header + Frame.D),
                    payload,
                    offset,
                    length);
        } else if (length == Frame.RECEIPT_REQUEST) {
            receipts.requested(a);
        } else {
            receipts.received(a);
        }
    }

    private boolean startLanding() {
        MemorySegment place = Frame.padding(length()) == 0 ? landing() : null;
        if (place == null) {
            return false;
        }
        int count = end - start - Frame.HEADER;
        try {
            MemorySegment.copy(block.memory(), start + Frame.HEADER, place, 0, count);
        } catch (IllegalStateException freed) {
            return false;
        }
        end -= count;
        makeRoom(Frame.HEADER);
        landed = count;
        return true;
    }

    private int land(ByteStream stream) throws IOException {
        int length = length();
        MemorySegment place = dropping ? null : landing();
        dropping = place == null;
        int count = unlessEnded(
                place != null
                        ? stream.readInto(place.asSlice(landed, length - landed))
                        : stream.read(block, end, Math.min(length - landed, limit - end)));
        landed += count;
        if (landed == length) {
            landed = NOT_LANDING;
            dropping = false;
            end = 0;
            // The next frame is likely to land too.
            limit = FIRST_CAPACITY;
            if (place != null) {
                deliver(0, place, 0, length);
            }
        }
        return count;
    }

    private @Nullable MemorySegment landing() {
        ByteBuffer words = block.words();
        return receiver.landing(
                source,
                words.getInt(start + Frame.TAG),
                words.getLong(start + Frame.A),
                words.getLong(start + Frame.B),
                words.getLong(start + Frame.C),
                words.getLong(start + Frame.D),
                length());
    }

    private int length() {
        return block.words().getInt(start + Frame.LENGTH);
    }

    /** Moves the start of the next frame to the front of a buffer that holds it and the header after it. */
    private void makeRoom(int frameSize) {
        Block old = block;
        boolean large = frameSize >= LARGE_FRAME;
        int wanted = large ? CACHE_LINE + frameSize + Frame.HEADER : frameSize + Frame.HEADER;
        if (wanted > old.capacity() || (end == old.capacity() && end < LONGEST_GUESS)) {
            int most = Math.max(LONGEST_GUESS, CACHE_LINE + Frame.size(maxPayload) + Frame.HEADER);
            block = Block.allocate(Math.clamp(2L * old.capacity(), wanted, most));
        }
        int front = large ? (int) -(block.address() + Frame.HEADER) & (CACHE_LINE - 1) : 0;
        if (start < end && (start != front || block.capacity() != old.capacity())) {
            MemorySegment.copy(old.memory(), start, block.memory(), front, end - start);
        }
        end += front - start;
        start = front;
        limit = large ? front + frameSize + Frame.HEADER : Math.min(block.capacity(), LONGEST_GUESS);
    }

    int capacity() {
        return block.capacity();
    }
}
