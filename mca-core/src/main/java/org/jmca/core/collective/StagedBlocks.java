package org.jmca.core.collective;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.job.LocalBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A collective's source or destination as components need it: packed, and without gaps. It consists of blocks that lie
 * end to end, and each <em>piece</em> is the same range of every block, as far as that block reaches.
 */
public final class StagedBlocks {
    private final Workspace workspace;
    private final int buffer;
    private final LocalBuffer elements;
    private final long[] counts;

    /** If shorts are to be combined as ints, by what. */
    private final @Nullable Operator widenedFor;

    private MemorySegment piece = MemorySegment.NULL;
    private boolean staged;
    private long from;
    private long most;

    private StagedBlocks(
            Workspace workspace, int buffer, LocalBuffer elements, long[] counts, @Nullable Operator widenedFor) {
        this.workspace = workspace;
        this.buffer = buffer;
        this.elements = elements;
        this.counts = counts;
        this.widenedFor = widenedFor;
    }

    public static StagedBlocks source(
            Workspace workspace, LocalBuffer elements, long[] counts, @Nullable Operator widenedFor) {
        return new StagedBlocks(workspace, Workspace.STAGED_SOURCE, elements, counts, widenedFor);
    }

    public static StagedBlocks destination(
            Workspace workspace, LocalBuffer elements, long[] counts, @Nullable Operator widenedFor) {
        return new StagedBlocks(workspace, Workspace.STAGED_DESTINATION, elements, counts, widenedFor);
    }

    /** Moves on to the piece of up to {@code most} elements of each block, from an index in the block on. */
    public void select(long from, long most) {
        this.from = from;
        this.most = most;
        long total = 0;
        boolean whole = true;
        for (long count : counts) {
            total += partOf(count);
            whole &= partOf(count) == count;
        }
        staged = elements.hasGaps() || widenedFor != null || (!whole && counts.length > 1);
        piece = staged
                ? workspace.buffer(buffer, total * (widenedFor != null ? Integer.BYTES : width()))
                : elements.memory().asSlice(total == 0 ? 0 : from * width(), total * width());
    }

    public int width() {
        return elements.width();
    }

    public MemorySegment piece() {
        return piece;
    }

    /** The size in bytes of each block's part of the piece. */
    public long[] sizes() {
        long[] sizes = new long[counts.length];
        for (int block = 0; block < sizes.length; block++) {
            sizes[block] = partOf(counts[block]) * width();
        }
        return sizes;
    }

    /** Fills the piece from the elements. */
    public void pack() {
        if (staged) {
            transfer(true);
        }
        // Widening in place must go backwards, or it would overwrite shorts that are still to be read.
        for (long i = piece.byteSize() / Integer.BYTES - 1; widenedFor != null && i >= 0; i--) {
            piece.setAtIndex(JAVA_INT, i, piece.getAtIndex(JAVA_SHORT, i));
        }
    }

    /** Stores the piece in the elements. */
    public void unpack() {
        for (long i = 0; widenedFor != null && i < piece.byteSize() / Integer.BYTES; i++) {
            piece.setAtIndex(JAVA_SHORT, i, narrow(piece.getAtIndex(JAVA_INT, i)));
        }
        if (staged) {
            transfer(false);
        }
    }

    /** Sums and products wrap. A minimum or maximum lies outside a short's range only if it is the identity. */
    private short narrow(int value) {
        boolean compares = widenedFor == Operator.MIN || widenedFor == Operator.MAX;
        return (short) (compares ? Math.clamp(value, Short.MIN_VALUE, Short.MAX_VALUE) : value);
    }

    private void transfer(boolean packing) {
        long start = 0;
        long offset = 0;
        for (long count : counts) {
            long part = partOf(count);
            if (part > 0 && packing) {
                elements.read(start + from, part, piece, offset);
            } else if (part > 0) {
                elements.write(start + from, part, piece, offset);
            }
            start += count;
            offset += part * width();
        }
    }

    private long partOf(long count) {
        return Math.clamp(count - from, 0, most);
    }
}
