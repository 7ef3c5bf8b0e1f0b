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
    private static final int TILE_BYTES = 8192;

    private final @Nullable Tiles[] tiles = new Tiles[ElementType.values().length];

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
        ElementType type = reduction.type();
        Tiles tile = tilesOf(type);
        for (long done = 0; done < size; done += TILE_BYTES) {
            int count = (int) Math.min(TILE_BYTES, size - done) / type.width();
            MemorySegment.copy(a, tile.layout, aOffset + done, tile.left, 0, count);
            MemorySegment.copy(b, tile.layout, bOffset + done, tile.right, 0, count);
            ArrayLoops.combine(reduction, tile.left, tile.right, count);
            MemorySegment.copy(tile.left, 0, destination, tile.layout, offset + done, count);
        }
    }

    private Tiles tilesOf(ElementType type) {
        Tiles tile = tiles[type.ordinal()];
        if (tile == null) {
            tile = new Tiles(type);
            tiles[type.ordinal()] = tile;
        }
        return tile;
    }

    private static final class Tiles {
        final ValueLayout layout;
        final Object left;
        final Object right;

        Tiles(ElementType type) {
            layout = switch (type) {
                case BYTE -> JAVA_BYTE;
                case INT -> JAVA_INT_UNALIGNED;
                case LONG -> JAVA_LONG_UNALIGNED;
                case FLOAT -> JAVA_FLOAT_UNALIGNED;
                case DOUBLE -> JAVA_DOUBLE_UNALIGNED;
            };
            left = Array.newInstance(layout.carrier(), TILE_BYTES / type.width());
            right = Array.newInstance(layout.carrier(), TILE_BYTES / type.width());
        }
    }
}
