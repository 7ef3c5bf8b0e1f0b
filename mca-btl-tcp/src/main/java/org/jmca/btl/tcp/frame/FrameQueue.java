package org.jmca.btl.tcp.frame;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The frames that wait for one peer's socket: copied bytes, and among them at most one borrowed payload. The buffer
 * starts empty and grows with the traffic, to a limit. Callers take turns.
 *
 * <p>Every frame starts on a multiple of 8 in the buffer. A copy to any other place is one of bytes, and could tear an
 * element that changes meanwhile, as those in a get's reply may.
 */
public final class FrameQueue {
    private static final int FIRST_CAPACITY = 1 << 10;

    private final int maxCapacity;
    private final Arena arena;
    private FrameBuffer block = FrameBuffer.EMPTY;
    private int head;
    private int tail;
    private @Nullable MemorySegment loan;
    private long loanOffset;
    private int loanLength;
    private int loanWritten;
    private int loanAt;
    private boolean loanIsCopy;

    /** The unsent bytes at {@code loanAt}, which make a whole word with the loan's padding. */
    private int gap;

    public FrameQueue(Arena arena, int size, int maxPayload) {
        this.arena = arena;
        this.maxCapacity = Math.max(size, Frame.size(maxPayload));
    }

    /** Appends a frame, or does nothing if there is no room or reading the payload throws. */
    public boolean tryCopy(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        int size = Frame.size(length);
        if (tail + size > block.capacity() && !makeRoom(size)) {
            return false;
        }
        if (length > 0) {
            block.words().putLong(tail + size - Long.BYTES, 0);
            MemorySegment.copy(payload, offset, block.memory(), tail + Frame.HEADER, length);
        }
        putHeader(tag, a, b, c, d, length);
        tail += size;
        return true;
    }

    /** Appends a frame whose payload is read in place until {@link #hasLoan} turns false. */
    public boolean tryBorrow(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        int room = Frame.HEADER + Long.BYTES;
        if (loan != null || (tail + room > block.capacity() && !makeRoom(room))) {
            return false;
        }
        putHeader(tag, a, b, c, d, length);
        loan = payload;
        loanIsCopy = false;
        loanOffset = offset;
        loanLength = length;
        loanWritten = 0;
        loanAt = tail + Frame.HEADER;
        block.words().putLong(loanAt, 0);
        gap = length % Long.BYTES;
        tail = loanAt + gap + Frame.padding(length);
        return true;
    }

    /** Whether {@link #copyLoan} would have room for a payload that is borrowed now. */
    public boolean couldCopy(int length) {
        return tail - (head & -Long.BYTES) + Frame.size(length) <= maxCapacity;
    }

    /** Ends the loan of the last frame, by copying what has not been written of it. */
    public void copyLoan() {
        MemorySegment payload = loan;
        if (payload == null) {
            return;
        }
        int size = loanLength + Frame.padding(loanLength);
        tail = loanAt;
        if (tail + size > block.capacity() && !makeRoom(size)) {
            throw new IllegalStateException("no room was kept for a borrowed payload");
        }
        if (gap > 0) {
            block.words().putLong(tail + size - Long.BYTES, 0);
        }
        MemorySegment.copy(
                payload, loanOffset + loanWritten, block.memory(), tail + loanWritten, loanLength - loanWritten);
        head += loanWritten;
        tail += size;
        loan = null;
    }

    /** Goes on with a private copy of the borrowed payload. Other frames may be behind it, so it stays a loan. */
    public void replaceLoanWithCopy() {
        MemorySegment payload = loan;
        if (payload != null && !loanIsCopy) {
            MemorySegment copy = MemorySegment.ofArray(new long[Math.ceilDiv(loanLength, Long.BYTES)]);
            MemorySegment.copy(payload, loanOffset, copy, 0, loanLength);
            loan = copy;
            loanOffset = 0;
            loanIsCopy = true;
        }
    }

    private void putHeader(int tag, long a, long b, long c, long d, int length) {
        ByteBuffer words = block.words();
        int at = tail;
        words.putInt(at + Frame.TAG, tag);
        words.putInt(at + Frame.LENGTH, length);
        words.putLong(at + Frame.A, a);
        words.putLong(at + Frame.B, b);
        words.putLong(at + Frame.C, c);
        words.putLong(at + Frame.D, d);
    }

    private boolean makeRoom(int size) {
        int from = head & -Long.BYTES;
        int needed = tail - from + size;
        if (needed > maxCapacity) {
            return false;
        }
        FrameBuffer old = block;
        if (needed > old.capacity()) {
            block = FrameBuffer.allocate(
                    arena,
                    Math.clamp(FrameBuffer.GROWTH * old.capacity(), Math.max(needed, FIRST_CAPACITY), maxCapacity));
        }
        MemorySegment.copy(old.memory(), from, block.memory(), 0, tail - from);
        loanAt -= from;
        tail -= from;
        head -= from;
        return true;
    }

    /** Writes what the stream takes, and returns the number of bytes. */
    public long writeTo(ByteStream stream) throws IOException {
        long count = loan == null ? 0 : writeThroughLoan(stream, loan);
        if (loan == null) {
            count += writeCopied(stream, tail, false);
        }
        if (isEmpty()) {
            head = 0;
            tail = 0;
        }
        return count;
    }

    private int writeCopied(ByteStream stream, int end, boolean more) throws IOException {
        int count = head == end ? 0 : stream.write(block, head, end - head, more);
        head += count;
        return count;
    }

    private long writeThroughLoan(ByteStream stream, MemorySegment borrowed) throws IOException {
        long before = writeCopied(stream, loanAt, true);
        if (head < loanAt) {
            return before;
        }
        long from = loanOffset + loanWritten;
        int rest = loanLength - loanWritten;
        int count = stream.write(borrowed, from, rest, tail > loanAt + gap);
        loanWritten += count;
        if (count == rest) {
            head += gap;
            loan = null;
        }
        return before + count;
    }

    public void clear() {
        head = 0;
        tail = 0;
        loan = null;
    }

    public boolean hasLoan() {
        return loan != null;
    }

    public boolean isEmpty() {
        return head == tail && loan == null;
    }

    public int copiedBytes() {
        return tail - head;
    }

    int capacity() {
        return block.capacity();
    }
}
