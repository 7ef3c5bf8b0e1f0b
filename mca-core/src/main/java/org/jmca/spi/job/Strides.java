package org.jmca.spi.job;

import org.jspecify.annotations.Nullable;

/**
 * Where the elements of a view lie, counted in elements. Positions grow with the index.
 *
 * @param start the position of the first block
 * @param skipped how many elements of the blocks a slice has left out at the front
 * @param parent the view that positions are indices of, or null if they are positions in memory
 */
record Strides(
        long start,
        long stride,
        long block,
        long skipped,
        @Nullable Strides parent) {
    /** The layout of memory without gaps. */
    static final Strides DENSE = new Strides(0, 1, 1, 0, null);

    Strides skip(long count) {
        return new Strides(start, stride, block, skipped + count, parent);
    }

    /** Blocks of this view's elements. */
    Strides select(long from, long newStride, long newBlock) {
        if (block == 1 && (newBlock == 1 || stride == 1)) {
            return new Strides(inParent(from), stride * newStride, newBlock, 0, parent);
        }
        return new Strides(from, newStride, newBlock, 0, this);
    }

    long position(long index) {
        return parent == null ? inParent(index) : parent.position(inParent(index));
    }

    /** How many elements from that index on have no gap between them, if the view is long enough. */
    long run(long index) {
        long own = stride == block ? Long.MAX_VALUE : block == 1 ? 1 : block - (skipped + index) % block;
        return parent == null ? own : Math.min(own, parent.run(inParent(index)));
    }

    /** The distance between the elements of a {@link #stretch}. */
    long step() {
        return isRegular() ? stride : 1;
    }

    /** How many elements from that index on are {@link #step} apart, if the view is long enough. */
    long stretch(long index) {
        return isRegular() ? Long.MAX_VALUE : run(index);
    }

    private boolean isRegular() {
        return block == 1 && parent == null;
    }

    private long inParent(long index) {
        long counted = skipped + index;
        return start + (block == 1 ? counted * stride : counted / block * stride + counted % block);
    }
}
