package org.jmca.btl.tcp.frame;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jmca.spi.btl.Landing;
import org.jmca.spi.btl.Receiver;

/**
 * Cuts one peer's byte stream into messages. Its buffer starts small and grows with the traffic, to one message. A
 * large payload bypasses it if the receiver names a {@link Landing}.
 */
public final class FrameReader {
    private static final int FIRST_CAPACITY = 4 << 10;
    /** From this size on, a frame is worth a read of its own, which saves moving part of the next. */
    private static final int LARGE_FRAME = 16 << 10;
    /** The most that is read in the hope of small frames. */
    private static final int LONGEST_GUESS = 32 << 10;

    private static final int NOT_LANDING = -1;

    /** Takes the transport's own frames. */
    public interface Receipts {
        void requested(long mark);

        void received(long mark);
    }

    private final int source;
    private final int maxPayload;
    private final Receiver receiver;
    private final Receipts receipts;
    private final Arena arena;
    private final Landing place = new Landing();
    private FrameBuffer block;
    private int start;
    private int end;
    private int limit = FIRST_CAPACITY;
    /** How much of the payload of the header at {@code start} has bypassed the buffer. */
    private int landed = NOT_LANDING;

    private boolean dropping;

    public FrameReader(Arena arena, int source, int maxPayload, Receiver receiver, Receipts receipts) {
        this.arena = arena;
        this.block = FrameBuffer.allocate(arena, FIRST_CAPACITY);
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
    public int read(ByteStream stream) throws IOException {
        if (landed != NOT_LANDING) {
            return land(stream);
        }
        int count = stream.read(block, end, limit - end);
        end += count;
        if (count == 0 || end < start) {
            return count;
        }
        int size = deliverWhole();
        if (size >= LARGE_FRAME && startLanding()) {
            return count + land(stream);
        }
        makeRoom(size);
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

    private void deliver(int header, MemorySegment payload, long offset, int length) {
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
        int count = end - start - Frame.HEADER;
        if (count >= length() || !askForPlace()) {
            return false;
        }
        try {
            MemorySegment.copy(block.memory(), start + Frame.HEADER, place.memory(), place.offset(), count);
        } catch (IllegalStateException freed) {
            place.clear();
            return false;
        }
        end -= count;
        makeRoom(Frame.HEADER);
        landed = count;
        return true;
    }

    private int land(ByteStream stream) throws IOException {
        int length = length();
        dropping = dropping || !askForPlace();
        int count = dropping ? skip(stream, length - landed) : readIntoPlace(stream, length - landed);
        landed += count;
        if (landed == length) {
            finishLanding(length);
        }
        return count;
    }

    private int readIntoPlace(ByteStream stream, int length) throws IOException {
        try {
            return stream.read(place.memory(), place.offset() + landed, length);
        } catch (IllegalStateException freed) {
            // Nobody can read the place any more, but the frames behind this one must still arrive.
            return skip(stream, length);
        }
    }

    private int skip(ByteStream stream, int length) throws IOException {
        return stream.read(block, end, Math.min(length, limit - end));
    }

    private void finishLanding(int length) {
        boolean whole = !dropping;
        MemorySegment memory = place.memory();
        long offset = place.offset();
        place.clear();
        landed = NOT_LANDING;
        dropping = false;
        // The padding is still to come. It will fill the buffer up to an aligned start of the next frame.
        end = length % Long.BYTES;
        start = end + Frame.padding(length);
        // The next frame is likely to land too.
        limit = FIRST_CAPACITY;
        if (whole) {
            deliver(0, memory, offset, length);
        }
    }

    private boolean askForPlace() {
        ByteBuffer words = block.words();
        return receiver.landing(
                source,
                words.getInt(start + Frame.TAG),
                words.getLong(start + Frame.A),
                words.getLong(start + Frame.B),
                words.getLong(start + Frame.C),
                words.getLong(start + Frame.D),
                length(),
                place);
    }

    private int length() {
        return block.words().getInt(start + Frame.LENGTH);
    }

    /** Moves the start of the next frame to the front of a buffer that holds it and the header after it. */
    private void makeRoom(int frameSize) {
        FrameBuffer old = block;
        boolean large = frameSize >= LARGE_FRAME;
        int wanted = large ? FrameBuffer.CACHE_LINE + frameSize + Frame.HEADER : frameSize + Frame.HEADER;
        if (wanted > old.capacity() || (end == old.capacity() && end < LONGEST_GUESS)) {
            int most = Math.max(LONGEST_GUESS, FrameBuffer.CACHE_LINE + Frame.size(maxPayload) + Frame.HEADER);
            block = FrameBuffer.allocate(arena, Math.clamp(FrameBuffer.GROWTH * old.capacity(), wanted, most));
        }
        // The kernel copies up to twice as fast between places that are aligned alike.
        int front = large ? (int) -(block.address() + Frame.HEADER) & (FrameBuffer.CACHE_LINE - 1) : 0;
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
