package org.jmca.core.global;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.Arrays;
import org.jmca.spi.job.LocalBuffer;

/** How global indices map to PEs: each PE owns one block, and all blocks have the same length. */
final class Distribution {
    final int nPes;
    final long block;
    final long length;

    // A division takes longer than all else that is done for an index, so it is a multiplication and a shift here. They
    // are exact for every dividend of 63 bits (Granlund and Montgomery, 1994).
    private final long multiplier;
    private final int shift;

    Distribution(int nPes, long block) {
        this.nPes = nPes;
        this.block = block;
        this.length = nPes * block;
        long divisor = Math.max(1, block);
        this.shift = Long.SIZE - Long.numberOfLeadingZeros(divisor - 1);
        BigInteger scale = BigInteger.ONE.shiftLeft(Long.SIZE - 1 + shift);
        this.multiplier = scale.divide(BigInteger.valueOf(divisor)).longValue() + 1;
    }

    int ownerOf(long index) {
        return (int) (Math.unsignedMultiplyHigh(index << 1, multiplier) >>> shift);
    }

    long localIndex(long index, int owner) {
        return index - owner * block;
    }

    /** Throws for the first bad index. */
    void checkAll(LocalBuffer indices, long[] scratch) {
        long[] array = Words.arrayOf(indices);
        for (long done = 0; done < indices.length(); done += scratch.length) {
            int count = (int) Math.min(scratch.length, indices.length() - done);
            if (array == null || !areInside(array, Words.positionOf(indices, done), count)) {
                read(indices, done, count, scratch, 0);
            }
        }
    }

    /** Copies indices to {@code words[at]} and on. The copy is checked, since another PE may be writing the original. */
    void read(LocalBuffer indices, long from, int count, long[] words, int at) {
        indices.read(from, count, MemorySegment.ofArray(words), (long) at * Long.BYTES);
        if (areInside(words, at, count)) {
            return;
        }
        for (int i = 0; i < count; i++) {
            if (words[at + i] < 0 || words[at + i] >= length) {
                throw new IndexOutOfBoundsException("element " + (from + i) + " of the indices is " + words[at + i]
                        + ", but the global array has length " + length + " (" + block + " on each of " + nPes
                        + " PEs); pass indices of 0 or more and less than that");
            }
        }
    }

    /** The first half of a counting sort: sets each PE's cursor to where its batch of pairs will start. */
    void startBatches(long[] indices, int count, int[] cursors) {
        Arrays.fill(cursors, 0);
        for (int i = 0; i < count; i++) {
            cursors[ownerOf(indices[i])]++;
        }
        for (int pe = 0, start = 0; pe < nPes; pe++) {
            int size = 2 * cursors[pe];
            cursors[pe] = start;
            start += size;
        }
    }

    /** Without a branch, so that the JIT vectorizes it. */
    private boolean areInside(long[] indices, int from, int count) {
        long last = length - 1;
        long signs = 0;
        for (int i = from; i < from + count; i++) {
            signs |= indices[i] | (last - indices[i]);
        }
        return signs >= 0;
    }
}
