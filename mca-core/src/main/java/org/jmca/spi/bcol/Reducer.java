package org.jmca.spi.bcol;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Applies a {@link Reduction} to memory. It is not thread-safe.
 *
 * <p>The JIT does not vectorize a loop over memory segments, since they might overlap. So the elements pass through
 * arrays that fit the first-level cache, where it does.
 */
public final class Reducer {
    /** The most bytes of a running result. */
    public static final int TILE_BYTES = 4096;

    private final @Nullable Tiles[] tiles = new Tiles[ElementType.values().length];
    private Operator operator = Operator.SUM;
    private Tiles tile = new Tiles(ElementType.BYTE, 0);
    private int size;

    /** Makes one, which is cheap until it is used. */
    public Reducer() {}

    /**
     * Stores {@code a} combined with {@code b}, element by element. Offsets and size are in bytes. The destination may
     * be the same memory as either operand, but not overlap it otherwise.
     */
    public void combine(
            Reduction reduction,
            MemorySegment destination,
            long offset,
            MemorySegment a,
            long aOffset,
            MemorySegment b,
            long bOffset,
            long size) {
        for (long done = 0; done < size; done += TILE_BYTES) {
            load(reduction, a, aOffset + done, (int) Math.min(TILE_BYTES, size - done));
            fetch(b, bOffset + done);
            fold();
            store(destination, offset + done);
        }
    }

    /** Starts a running result from up to {@link #TILE_BYTES} bytes, for combining many operands in one pass. */
    public void load(Reduction how, MemorySegment memory, long offset, int size) {
        operator = how.operator();
        // A bitwise operator treats all bits alike, so longs serve for any type. Bits past the size are never stored.
        tile = tilesOf(operator.isBitwise() ? ElementType.LONG : how.type());
        this.size = size;
        Copies.copy(memory, offset, tile.leftBytes, 0, size);
    }

    /** Reads the next operand, of the size that was loaded. */
    public void fetch(MemorySegment memory, long offset) {
        Copies.copy(memory, offset, tile.rightBytes, 0, size);
    }

    /** Combines the operand that was fetched into the running result. */
    public void fold() {
        ArrayLoops.combine(tile.type, operator, tile.left, tile.right, Math.ceilDiv(size, tile.type.width()));
    }

    /** Writes the running result. */
    public void store(MemorySegment memory, long offset) {
        Copies.copy(tile.leftBytes, 0, memory, offset, size);
    }

    private Tiles tilesOf(ElementType type) {
        Tiles known = tiles[type.ordinal()];
        if (known == null) {
            known = new Tiles(type, TILE_BYTES);
            tiles[type.ordinal()] = known;
        }
        return known;
    }

    /** Two arrays of one type, and their views as memory. */
    private static final class Tiles {
        final ElementType type;
        final MemorySegment leftBytes;
        final MemorySegment rightBytes;
        final Object left;
        final Object right;

        Tiles(ElementType type, int size) {
            this.type = type;
            leftBytes = type.newArray(size / type.width());
            rightBytes = type.newArray(size / type.width());
            left = leftBytes.heapBase().orElseThrow();
            right = rightBytes.heapBase().orElseThrow();
        }
    }
}
