package org.jmca.bcol.iboffload.algorithm;

import java.util.Arrays;

/**
 * One member's place in a k-nomial tree. Places count from the root, and a subtree holds consecutive places.
 */
final class Tree {
    int place;

    /** The children's places, nearest first. The farther a child, the larger its subtree may be. */
    int[] children = new int[4];

    int childCount;

    private final int me;
    private final int size;
    private final int radix;
    private int root = -1;

    Tree(int me, int size, int radix) {
        this.me = me;
        this.size = size;
        this.radix = radix;
    }

    Tree rootedAt(int index) {
        if (root == index) {
            return this;
        }
        root = index;
        place = Math.floorMod(me - root, size);
        childCount = 0;
        for (long stride = 1, end = end(place); place + stride < end; stride *= radix) {
            for (long child = place + stride; child < Math.min(end, place + stride * radix); child += stride) {
                children = childCount < children.length ? children : Arrays.copyOf(children, 2 * childCount);
                children[childCount++] = (int) child;
            }
        }
        return this;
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
