package org.jmca.spi.bcol;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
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
    private Reduction reduction = new Reduction(ElementType.BYTE, Operator.SUM);
    private Tiles tile = new Tiles(ElementType.BYTE, 0);
    private int count;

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
        reduction = how;
        tile = tilesOf(how.type());
        count = size / how.type().width();
        MemorySegment.copy(memory, tile.layout, offset, tile.left, 0, count);
    }

    /** Reads the next operand, of the size that was loaded. */
    public void fetch(MemorySegment memory, long offset) {
        MemorySegment.copy(memory, tile.layout, offset, tile.right, 0, count);
    }

    /** Combines the operand that was fetched into the running result. */
    public void fold() {
        ArrayLoops.combine(reduction, tile.left, tile.right, count);
    }

    /** Writes the running result. */
    public void store(MemorySegment memory, long offset) {
        MemorySegment.copy(tile.left, 0, memory, tile.layout, offset, count);
    }

    private Tiles tilesOf(ElementType type) {
        Tiles known = tiles[type.ordinal()];
        if (known == null) {
            known = new Tiles(type, TILE_BYTES);
            tiles[type.ordinal()] = known;
        }
        return known;
    }

    private static final class Tiles {
        final ValueLayout layout;
        final Object left;
        final Object right;

        Tiles(ElementType type, int size) {
            layout = switch (type) {
                case BYTE -> JAVA_BYTE;
                case INT -> JAVA_INT_UNALIGNED;
                case LONG -> JAVA_LONG_UNALIGNED;
                case FLOAT -> JAVA_FLOAT_UNALIGNED;
                case DOUBLE -> JAVA_DOUBLE_UNALIGNED;
            };
            left = Array.newInstance(layout.carrier(), size / type.width());
            right = Array.newInstance(layout.carrier(), size / type.width());
        }
    }
}
