package org.jmca.pml.tagged;

import org.jmca.spi.bcol.ElementType;

/**
 * The protocol's active messages.
 *
 * <pre>
 * short     WHOLE                          eager: the sender has credit, so the receiver has room
 * longer    BEGIN, MORE...
 * no credit ANNOUNCE, &lt;- GRANT, DATA...    rendezvous: granted once a receive matches, or there is room after all
 * symmetric ANNOUNCE, &lt;- TAKEN             the receiver reads the source in place
 * </pre>
 *
 * WHOLE, BEGIN and ANNOUNCE are the headers, which leave in the order of their sends. Their words are the context, the
 * {@link #label} and the size. Pieces need no id: MORE continues the latest BEGIN, and DATA the oldest unfinished GRANT.
 */
final class Wire {
    static final int WHOLE = 0;
    static final int BEGIN = 1;

    /** Its first word is {@link #CUT_SHORT} or 0, and so is that of DATA. */
    static final int MORE = 2;

    /** Its last word is the source's place in the symmetric heap, or {@code Heap.NOWHERE}. */
    static final int ANNOUNCE = 3;

    /** Its words are the send's id and the credit that the message now takes up, and so are those of TAKEN. */
    static final int GRANT = 4;

    static final int DATA = 5;
    static final int TAKEN = 6;

    /** Asks to forget the announced send of that id. It is answered only if that send has had no other answer. */
    static final int WITHDRAW = 7;

    static final int WITHDRAWN = 8;

    /** Its word is the total of the credit that has been freed. */
    static final int CREDIT = 9;

    static final long CUT_SHORT = 1;

    /** Past this a header goes ahead, so that the receiver knows the data's place by the time that it arrives. */
    static final int LONGEST_WHOLE = 8 << 10;

    /** The credit that even an empty message takes, for the receiver's record of it. */
    private static final long LEAST_COST = 64;

    private static final int TYPE_BITS = 4;
    private static final ElementType[] TYPES = ElementType.values();

    private Wire() {}

    static long cost(long size) {
        return Math.max(size, LEAST_COST);
    }

    /** One word for a message's tag, its type, and the id of an announced send. */
    static long label(int tag, ElementType type, int sendId) {
        return ((long) sendId << TYPE_BITS | type.ordinal()) << (Integer.SIZE - 1) | tag;
    }

    static int tag(long label) {
        return (int) label & Integer.MAX_VALUE;
    }

    static ElementType type(long label) {
        return TYPES[(int) (label >>> (Integer.SIZE - 1)) & ((1 << TYPE_BITS) - 1)];
    }

    static int sendId(long label) {
        return (int) (label >>> (Integer.SIZE - 1 + TYPE_BITS));
    }
}
