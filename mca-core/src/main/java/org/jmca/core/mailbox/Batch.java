package org.jmca.core.mailbox;

import java.lang.foreign.MemorySegment;

/**
 * Whole records, end to end. A record is an item's words, behind a header unless the items have a fixed width and the
 * team has no relays.
 *
 * <pre>
 * header   high 32 bits: the item's size in bytes, if sizes vary
 *          low 32 bits:  the target's rank on the way to a relay, otherwise the source's
 * </pre>
 */
final class Batch {
    final long[] words;

    /** The same array, for transports. */
    final MemorySegment memory;

    int length;
    int round;

    /** The rank of the neighbour that it came from. */
    int from;

    Batch(int capacity) {
        this.words = new long[capacity];
        this.memory = MemorySegment.ofArray(words);
    }

    static long header(int bytes, int rank) {
        return (long) bytes << Integer.SIZE | rank;
    }

    static int bytesIn(long header) {
        return (int) (header >>> Integer.SIZE);
    }

    static int rankIn(long header) {
        return (int) header;
    }

    /** Adds another batch's records if they fit and belong to the same round. */
    boolean tryAppend(Batch other) {
        if (other.round != round || other.length > words.length - length) {
            return false;
        }
        System.arraycopy(other.words, 0, words, length, other.length);
        length += other.length;
        return true;
    }
}
