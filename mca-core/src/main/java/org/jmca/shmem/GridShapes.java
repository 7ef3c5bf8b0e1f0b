package org.jmca.shmem;

import java.util.Arrays;

/** Chooses the lengths that a grid's shape leaves open. */
final class GridShapes {
    private GridShapes() {}

    /** A copy in which the zeros are replaced, in descending order, so that the product is the size. */
    static int[] complete(int[] shape, int size) {
        int[] lengths = shape.clone();
        if (Arrays.stream(lengths).anyMatch(length -> length < 0)) {
            throw new IllegalArgumentException("the shape " + Arrays.toString(shape)
                    + " has a negative length; a length is positive, or 0 to have it chosen");
        }
        int rest = size;
        int zeros = 0;
        for (int length : lengths) {
            if (length == 0) {
                zeros++;
            } else if (rest % length == 0) {
                rest /= length;
            } else {
                throw misfit(shape, size);
            }
        }
        int[] chosen = new int[zeros];
        if (!factor(rest, rest, chosen, 0)) {
            throw misfit(shape, size);
        }
        for (int axis = 0, next = 0; next < zeros; axis++) {
            if (lengths[axis] == 0) {
                lengths[axis] = chosen[next++];
            }
        }
        return lengths;
    }

    /**
     * Fills the factors from an index on, if it can, with none above the limit. Trying small ones first makes the longest
     * axis as short as it can be, then the second longest, and so on. Handing out primes greedily does not: it makes 72
     * into 12 x 6, not 9 x 8.
     */
    private static boolean factor(int product, int limit, int[] factors, int index) {
        if (product == 1) {
            Arrays.fill(factors, index, factors.length, 1);
            return true;
        }
        for (int factor = 2; index < factors.length && factor <= Math.min(product, limit); factor++) {
            if (product % factor == 0 && factor(product / factor, factor, factors, index + 1)) {
                factors[index] = factor;
                return true;
            }
        }
        return false;
    }

    private static IllegalArgumentException misfit(int[] shape, int size) {
        return new IllegalArgumentException("the shape " + Arrays.toString(shape) + " does not fit a team of " + size
                + "; the product of its lengths must be " + size + ", and a length of 0 is chosen to make it so");
    }
}
