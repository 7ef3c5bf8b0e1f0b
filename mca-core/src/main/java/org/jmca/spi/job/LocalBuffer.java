package org.jmca.spi.job;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * The elements of a span as protocols see them: local memory, perhaps with gaps. {@link #read} and {@link #write} move
 * any piece of it to and from packed memory, allocate nothing, and never touch a gap. It is an immutable view, and
 * indices and counts are in elements.
 */
public final class LocalBuffer {
    /** A buffer of no bytes. */
    public static final LocalBuffer EMPTY = of(MemorySegment.NULL, Byte.BYTES);

    private final MemorySegment memory;
    private final int width;
    private final long length;
    private final Strides strides;
    private final boolean gaps;

    private LocalBuffer(MemorySegment memory, int width, long length, Strides strides, boolean gaps) {
        this.memory = memory;
        this.width = width;
        this.length = length;
        this.strides = strides;
        this.gaps = gaps;
    }

    /** Views all of some memory as elements of 1, 2, 4 or 8 bytes. */
    public static LocalBuffer of(MemorySegment memory, int width) {
        return new LocalBuffer(memory, width, memory.byteSize() / width, Strides.DENSE, false);
    }

    /** The number of elements. */
    public long length() {
        return length;
    }

    /** The size of one element, in bytes. */
    public int width() {
        return width;
    }

    /** The size of the elements when they are packed. */
    public long byteSize() {
        return length * width;
    }

    /** Whether other memory lies between the elements. */
    public boolean hasGaps() {
        return gaps;
    }

    /** The elements themselves if there are no gaps, and otherwise some memory in which they all lie. */
    public MemorySegment memory() {
        return memory;
    }

    /** The same elements, reached through another view of {@link #memory}. */
    public LocalBuffer through(MemorySegment sameMemory) {
        return new LocalBuffer(sameMemory, width, length, strides, gaps);
    }

    /** Views {@code count} elements, from index {@code from} on. */
    public LocalBuffer slice(long from, long count) {
        Objects.checkFromIndexSize(from, count, length);
        return count == length ? this : view(strides.skip(from), count);
    }

    /** Views {@code blocks} runs of {@code blockLength} elements, which start {@code stride} elements apart. */
    public LocalBuffer strided(long from, long stride, long blocks, long blockLength) {
        if (stride < blockLength) {
            throw new IllegalArgumentException(
                    "a stride must be at least " + blockLength + ", the length of a block, but is " + stride);
        }
        boolean empty = blocks == 0 || blockLength == 0;
        boolean inside = from >= 0 && from <= length && blocks >= 0 && blockLength >= 0;
        if (!inside || (!empty && blocks - 1 > Math.floorDiv(length - from - blockLength, stride))) {
            throw new IndexOutOfBoundsException(blocks + (blockLength == 1 ? " elements" : " blocks of " + blockLength)
                    + " from index " + from + " with stride " + stride + " do not fit length " + length);
        }
        if (empty || blocks == 1 || stride == blockLength) {
            return slice(from, blocks * blockLength);
        }
        return view(strides.select(from, stride, blockLength), blocks * blockLength);
    }

    /** How many elements from that index on have no gap between them. A slice of them can be used without a copy. */
    public long runAt(long index) {
        return Math.min(length - index, strides.run(index));
    }

    /** The bits of one element, sign-extended. */
    public long get(long index) {
        long offset = offsetOf(Objects.checkIndex(index, length));
        return switch (width) {
            case Long.BYTES -> memory.get(JAVA_LONG_UNALIGNED, offset);
            case Integer.BYTES -> memory.get(JAVA_INT_UNALIGNED, offset);
            case Short.BYTES -> memory.get(JAVA_SHORT_UNALIGNED, offset);
            default -> memory.get(JAVA_BYTE, offset);
        };
    }

    /** Sets one element to the low end of {@code bits}. */
    public void set(long index, long bits) {
        long offset = offsetOf(Objects.checkIndex(index, length));
        switch (width) {
            case Long.BYTES -> memory.set(JAVA_LONG_UNALIGNED, offset, bits);
            case Integer.BYTES -> memory.set(JAVA_INT_UNALIGNED, offset, (int) bits);
            case Short.BYTES -> memory.set(JAVA_SHORT_UNALIGNED, offset, (short) bits);
            default -> memory.set(JAVA_BYTE, offset, (byte) bits);
        }
    }

    /** Copies {@code count} elements, from that index on, into packed memory that starts at a byte offset. */
    public void read(long index, long count, MemorySegment packed, long offset) {
        transfer(index, count, packed, offset, true);
    }

    /** Sets {@code count} elements, from that index on, from packed memory that starts at a byte offset. */
    public void write(long index, long count, MemorySegment packed, long offset) {
        transfer(index, count, packed, offset, false);
    }

    /** Copies all of a buffer of the same length and width into this one. The two may overlap in any way. */
    public void copyFrom(LocalBuffer source) {
        if (!gaps && !source.gaps) {
            memory.copyFrom(source.memory);
        } else if (overlaps(source)) {
            moveFrom(source);
        } else {
            for (long done = 0, count; done < length; done += count) {
                count = Math.min(length - done, Math.min(strides.stretch(done), source.strides.stretch(done)));
                copy(source.memory, source.offsetOf(done), source.step(), memory, offsetOf(done), step(), count);
            }
        }
    }

    /** Whether some byte belongs to an element of both. */
    public boolean overlaps(LocalBuffer other) {
        if (length == 0 || other.length == 0 || !liesBeside(other) || interleaves(other)) {
            return false;
        }
        for (long mine = 0, theirs = 0; mine < length && theirs < other.length; ) {
            long myRun = runAt(mine);
            long theirRun = other.runAt(theirs);
            long ahead = other.addressOf(theirs) - addressOf(mine);
            if (ahead >= myRun * width) {
                mine += myRun;
            } else if (-ahead >= theirRun * other.width) {
                theirs += theirRun;
            } else {
                return true;
            }
        }
        return false;
    }

    /** Whether both view the same elements. */
    public boolean coincides(LocalBuffer other) {
        boolean same = length == other.length && width == other.width && (length == 0 || liesBeside(other));
        for (long done = 0; same && done < length; done += Math.min(runAt(done), other.runAt(done))) {
            same = addressOf(done) == other.addressOf(done);
        }
        return same;
    }

    /** Whether the two memories overlap, so that their addresses can be compared. */
    private boolean liesBeside(LocalBuffer other) {
        return memory.equals(other.memory)
                || memory.asOverlappingSlice(other.memory).isPresent();
    }

    /** Tells columns of one matrix apart without a walk through their elements. */
    private boolean interleaves(LocalBuffer other) {
        long period = strides.stride() * width;
        if (!gaps
                || strides.parent() != null
                || other.strides.parent() != null
                || period != other.strides.stride() * other.width) {
            return false;
        }
        long phase = Math.floorMod(other.firstBlockAddress() - firstBlockAddress(), period);
        return phase >= strides.block() * width && phase + other.strides.block() * other.width <= period;
    }

    /**
     * Copies in place. An element that moves down can only overwrite an earlier one that also moves down, and one that
     * moves up a later one that also moves up. So the first kind goes in ascending order, and the second in descending.
     */
    private void moveFrom(LocalBuffer source) {
        for (long index = 0; index < length; index++) {
            if (addressOf(index) < source.addressOf(index)) {
                copyElement(source.memory, source.offsetOf(index), memory, offsetOf(index));
            }
        }
        for (long index = length - 1; index >= 0; index--) {
            if (addressOf(index) > source.addressOf(index)) {
                copyElement(source.memory, source.offsetOf(index), memory, offsetOf(index));
            }
        }
    }

    private void transfer(long index, long count, MemorySegment packed, long offset, boolean reading) {
        Objects.checkFromIndexSize(index, count, length);
        for (long done = 0, stretch; done < count; done += stretch) {
            stretch = Math.min(count - done, strides.stretch(index + done));
            if (reading) {
                copy(memory, offsetOf(index + done), step(), packed, offset + done * width, width, stretch);
            } else {
                copy(packed, offset + done * width, width, memory, offsetOf(index + done), step(), stretch);
            }
        }
    }

    private void copy(
            MemorySegment from,
            long fromOffset,
            long fromStep,
            MemorySegment to,
            long toOffset,
            long toStep,
            long count) {
        if (fromStep == width && toStep == width) {
            MemorySegment.copy(from, fromOffset, to, toOffset, count * width);
            return;
        }
        for (long i = 0; i < count; i++) {
            copyElement(from, fromOffset + i * fromStep, to, toOffset + i * toStep);
        }
    }

    private void copyElement(MemorySegment from, long fromOffset, MemorySegment to, long toOffset) {
        switch (width) {
            case Long.BYTES -> to.set(JAVA_LONG_UNALIGNED, toOffset, from.get(JAVA_LONG_UNALIGNED, fromOffset));
            case Integer.BYTES -> to.set(JAVA_INT_UNALIGNED, toOffset, from.get(JAVA_INT_UNALIGNED, fromOffset));
            case Short.BYTES -> to.set(JAVA_SHORT_UNALIGNED, toOffset, from.get(JAVA_SHORT_UNALIGNED, fromOffset));
            default -> to.set(JAVA_BYTE, toOffset, from.get(JAVA_BYTE, fromOffset));
        }
    }

    /** A view whose elements happen to have no gaps is a plain one. */
    private LocalBuffer view(Strides layout, long count) {
        long first = count == 0 ? 0 : layout.position(0);
        if (count == 0 || layout.position(count - 1) - first == count - 1) {
            return of(memory.asSlice(first * width, count * width), width);
        }
        return new LocalBuffer(memory, width, count, layout, true);
    }

    private long step() {
        return strides.step() * width;
    }

    private long offsetOf(long index) {
        return strides.position(index) * width;
    }

    private long addressOf(long index) {
        return memory.address() + offsetOf(index);
    }

    private long firstBlockAddress() {
        return memory.address() + strides.start() * width;
    }
}
