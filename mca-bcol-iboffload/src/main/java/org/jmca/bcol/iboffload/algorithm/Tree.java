package org.jmca.bcol.iboffload.algorithm;

import java.util.Arrays;

/**
 * One member's place in a k-nomial tree. Places count from the root, and a subtree holds consecutive places.
 */
final class Tree {
    final int place;

    /** The children's places, nearest first. The farther a child, the larger its subtree may be. */
    final int[] children;

    private final int size;
    private final int root;
    private final int radix;

    Tree(Plan plan, int root, int radix) {
        this.size = plan.size;
        this.root = root;
        this.radix = radix;
        place = plan.after(-root);
        int[] found = new int[4];
        int count = 0;
        for (long stride = 1, end = end(place); place + stride < end; stride *= radix) {
            for (long child = place + stride; child < Math.min(end, place + stride * radix); child += stride) {
                found = count < found.length ? found : Arrays.copyOf(found, 2 * count);
                found[count++] = (int) child;
            }
        }
        children = Arrays.copyOf(found, count);
    }

    boolean isRoot() {
        return place == 0;
    }

    /** The index of the member at a place. */
    int member(int at) {
        return (at + root) % size;
    }

    /** The index of this member's parent. */
    int parent() {
        return member((int) (place - place % (span(place) * radix)));
    }

    /** The place after the last one of a subtree. */
    int end(int top) {
        return top == 0 ? size : (int) Math.min(size, top + span(top));
    }

    private long span(int top) {
        long span = 1;
        while (top % (span * radix) == 0) {
            span *= radix;
        }
        return span;
    }
}
