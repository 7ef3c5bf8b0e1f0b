package org.jmca.btl.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.GatheringByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * The frames that wait for one peer's socket: copied bytes, and among them at most one borrowed payload. The buffer
 * starts empty and grows with the traffic, to a limit. Callers take turns.
 *
 * <p>Every frame starts on a multiple of 8 in the buffer. A copy to any other place is one of bytes, and could tear an
 * element that changes meanwhile, as those in a get's reply may.
 */
final class FrameQueue {
    private static final int FIRST_CAPACITY = 1 << 10;

    private final int maxCapacity;
    private final ByteBuffer[] pieces = new ByteBuffer[3];
    private ByteBuffer buffer = ByteBuffer.allocateDirect(0);
    private ByteBuffer afterLoan = buffer.duplicate();
    private MemorySegment memory = MemorySegment.ofBuffer(buffer);
    private int head;
    private int tail;
    private @Nullable ByteBuffer loan;
    private int loanAt;

    /** The unsent bytes at {@code loanAt}, which make a whole word with the loan's padding. */
    private int gap;

    FrameQueue(int size, int maxPayload) {
        this.maxCapacity = Math.max(size, Frame.size(maxPayload));
    }

    /** Appends a frame, or does nothing if there is no room or reading the payload throws. */
    boolean tryCopy(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        int size = Frame.size(length);
        if (tail + size > buffer.capacity() && !makeRoom(size)) {
            return false;
        }
        if (length > 0) {
            memory.set(Frame.LONG, tail + size - Long.BYTES, 0);
            MemorySegment.copy(payload, offset, memory, tail + Frame.HEADER, length);
        }
        putHeader(tag, a, b, c, d, length);
        tail += size;
        return true;
    }

    /** Appends a frame whose payload is read in place until {@link #hasLoan} turns false. */
    boolean tryBorrow(int tag, long a, long b, long c, long d, ByteBuffer payload) {
        int length = payload.remaining();
        int room = Frame.HEADER + Long.BYTES;
        if (loan != null || (tail + room > buffer.capacity() && !makeRoom(room))) {
            return false;
        }
        putHeader(tag, a, b, c, d, length);
        loan = payload;
        loanAt = tail + Frame.HEADER;
        memory.set(Frame.LONG, loanAt, 0);
        gap = length % Long.BYTES;
        tail = loanAt + gap + Frame.padding(length);
        return true;
    }

    private void putHeader(int tag, long a, long b, long c, long d, int length) {
        long at = tail;
        memory.set(Frame.INT, at + Frame.TAG, tag);
        memory.set(Frame.INT, at + Frame.LENGTH, length);
        memory.set(Frame.LONG, at + Frame.A, a);
        memory.set(Frame.LONG, at + Frame.B, b);
        memory.set(Frame.LONG, at + Frame.C, c);
        memory.set(Frame.LONG, at + Frame.D, d);
    }

    private boolean makeRoom(int size) {
        int from = head & -Long.BYTES;
        int needed = tail - from + size;
        if (needed > maxCapacity) {
            return false;
        }
        MemorySegment old = memory;
        if (needed > buffer.capacity()) {
            buffer = ByteBuffer.allocateDirect(
                    Math.clamp(2L * buffer.capacity(), Math.max(needed, FIRST_CAPACITY), maxCapacity));
            afterLoan = buffer.duplicate();
            memory = MemorySegment.ofBuffer(buffer);
        }
        MemorySegment.copy(old, from, memory, 0, tail - from);
        loanAt -= from;
        tail -= from;
        head -= from;
        return true;
    }

    /** Writes what the channel takes in one call, and returns the number of bytes. */
    long writeTo(GatheringByteChannel channel) throws IOException {
        ByteBuffer borrowed = loan;
        long count = borrowed == null ? writeCopied(channel) : writeAround(borrowed, channel);
        if (isEmpty()) {
            head = 0;
            tail = 0;
        }
        return count;
    }

    private int writeCopied(GatheringByteChannel channel) throws IOException {
        int count = channel.write(buffer.limit(tail).position(head));
        head += count;
        return count;
    }

    private long writeAround(ByteBuffer borrowed, GatheringByteChannel channel) throws IOException {
        pieces[0] = buffer.limit(loanAt).position(head);
        pieces[1] = borrowed;
        pieces[2] = afterLoan.limit(tail).position(loanAt + gap);
        long count = channel.write(pieces);
        if (buffer.hasRemaining() || borrowed.hasRemaining()) {
            head = buffer.position();
        } else {
            head = afterLoan.position();
            loan = null;
        }
        return count;
    }

    void clear() {
        head = 0;
        tail = 0;
        loan = null;
    }

    boolean hasLoan() {
        return loan != null;
    }

    boolean isEmpty() {
        return head == tail && loan == null;
    }

    int copiedBytes() {
        return tail - head;
    }

    int capacity() {
        return buffer.capacity();
    }
}
