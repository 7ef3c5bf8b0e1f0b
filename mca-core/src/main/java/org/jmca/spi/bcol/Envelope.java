package org.jmca.spi.bcol;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What the exchange at the start of every collective carries: the call, so that a mismatch is found, and the payload
 * if it is small. A component moves and {@linkplain #merge merges} envelopes without looking inside.
 *
 * <p>Merging is commutative to the bit. It is not associative for floating-point payloads, so all members must merge
 * along the same tree, and each member's envelope must enter exactly once. An envelope is not thread-safe.
 */
public final class Envelope {
    /** The most payload bytes. */
    public static final int MAX_PAYLOAD = 480;

    // Three words: signature, argument, and (caller << 32 | payload words). After a mismatch the payload is dropped,
    // and three more words hold the other call.
    private static final int HEADER = 3;
    private static final int MISMATCH = 0xffff;

    /** The least {@link #size}. */
    public static final int MIN_BYTES = HEADER * Long.BYTES;

    /** The greatest {@link #size}. */
    public static final int MAX_BYTES = MIN_BYTES + MAX_PAYLOAD;

    private final long[] words = new long[MAX_BYTES / Long.BYTES];
    private final long[] incoming = new long[words.length];
    private final MemorySegment payload = MemorySegment.ofArray(words).asSlice(HEADER * Long.BYTES);
    private Reduction reduction = new Reduction(ElementType.LONG, Operator.OR);
    private boolean keepsLeast;

    /**
     * One member's call. Calls match if signature and argument do.
     *
     * @param signature the first word of the call
     * @param argument the second
     * @param pe the lowest PE that made such a call
     */
    public record Call(long signature, long argument, int pe) {}

    /** Makes an empty one. */
    public Envelope() {}

    /** The size of the written form, in bytes: a multiple of 8. */
    public int size() {
        return Long.BYTES * wordsOf(words[2]);
    }

    /** Writes {@link #size} bytes at an offset aligned to 8. */
    public void writeTo(MemorySegment memory, long offset) {
        for (int i = 0, count = wordsOf(words[2]); i < count; i++) {
            memory.set(JAVA_LONG, offset + (long) Long.BYTES * i, words[i]);
        }
    }

    /** Becomes the envelope written there. */
    public void readFrom(MemorySegment memory, long offset) {
        read(memory, offset, words);
    }

    /** The {@link #size} that the envelope written there claims, or -1 if no envelope has that size. */
    public static int sizeAt(MemorySegment memory, long offset) {
        int count = (int) memory.get(JAVA_LONG, offset + 2 * Long.BYTES);
        return count == MISMATCH || (count >= 0 && count <= MAX_PAYLOAD / Long.BYTES)
                ? Long.BYTES * wordsOf(count)
                : -1;
    }

    /** A hash of the call, with which a component can label data that it sends before the exchange has ended. */
    public long digest() {
        return words[0] * 0x9e3779b97f4a7c15L + words[1];
    }

    /** Takes in the envelope written there. */
    public void merge(MemorySegment memory, long offset) {
        int theirs = read(memory, offset, incoming);
        long trailer = incoming[2];
        if (incoming[0] != words[0] || incoming[1] != words[1] || isMismatch(trailer) || isMismatch(words[2])) {
            mergeMismatch();
            return;
        }
        int mine = wordsOf(words[2]);
        if (keepsLeast) {
            takeIfLess(theirs);
        } else {
            for (int i = HEADER; i < theirs; i++) {
                words[i] = i < mine ? reduction.combineWords(words[i], incoming[i]) : incoming[i];
            }
        }
        words[2] = trailer(Math.min(peOf(words[2]), peOf(trailer)), Math.max(mine, theirs) - HEADER);
    }

    /** For core: starts anew, with this PE's call and no payload. Payloads will merge by the reduction. */
    public void begin(long signature, long argument, int pe, Reduction reduction) {
        words[0] = signature;
        words[1] = argument;
        words[2] = trailer(pe, 0);
        this.reduction = reduction;
        keepsLeast = false;
    }

    /** For core: adds a payload of one word. */
    public void carryWord(long word) {
        words[HEADER] = word;
        words[2] = trailer(peOf(words[2]), 1);
    }

    /** For core: adds a payload that merges as a whole. The least one is kept, compared word by word from the first. */
    public void carryLeast(long... record) {
        System.arraycopy(record, 0, words, HEADER, record.length);
        words[2] = trailer(peOf(words[2]), record.length);
        keepsLeast = true;
    }

    /** For core: adds a zeroed payload, to be filled in through {@link #payload}. */
    public void carry(int bytes) {
        int count = Math.ceilDiv(bytes, Long.BYTES);
        Arrays.fill(words, HEADER, HEADER + count, 0);
        words[2] = trailer(peOf(words[2]), count);
    }

    /** For core: the room for the payload. */
    public MemorySegment payload() {
        return payload;
    }

    /** For core: the payload's first word. */
    public long word() {
        return words[HEADER];
    }

    /** For core: one of the calls that were merged. */
    public Call call() {
        return new Call(words[0], words[1], peOf(words[2]));
    }

    /** A merged call that does not match {@link #call}, or null if all match. */
    public @Nullable Call mismatch() {
        return isMismatch(words[2]) ? new Call(words[3], words[4], peOf(words[5])) : null;
    }

    private void takeIfLess(int count) {
        if (Arrays.compare(incoming, HEADER, count, words, HEADER, count) < 0) {
            System.arraycopy(incoming, HEADER, words, HEADER, count - HEADER);
        }
    }

    /** Keeps the least and the greatest call, so that every member reports the same two. */
    private void mergeMismatch() {
        Envelope other = new Envelope();
        System.arraycopy(incoming, 0, other.words, 0, 2 * HEADER);
        Call least = call();
        Call greatest = least;
        for (Call call : new @Nullable Call[] {mismatch(), other.call(), other.mismatch()}) {
            if (call != null) {
                least = replaces(call, least, -1) ? call : least;
                greatest = replaces(call, greatest, 1) ? call : greatest;
            }
        }
        words[0] = least.signature();
        words[1] = least.argument();
        words[2] = trailer(least.pe(), MISMATCH);
        words[3] = greatest.signature();
        words[4] = greatest.argument();
        words[5] = trailer(greatest.pe(), 0);
    }

    private static boolean replaces(Call call, Call kept, int direction) {
        int order = call.signature() != kept.signature()
                ? Long.compare(call.signature(), kept.signature())
                : Long.compare(call.argument(), kept.argument());
        return order == 0 ? call.pe() < kept.pe() : Integer.signum(order) == direction;
    }

    /** Returns how many words the envelope has. Its header says so. */
    private static int read(MemorySegment memory, long offset, long[] into) {
        int count = HEADER;
        for (int i = 0; i < count; i++) {
            into[i] = memory.get(JAVA_LONG, offset + (long) Long.BYTES * i);
            count = i == HEADER - 1 ? wordsOf(into[i]) : count;
        }
        return count;
    }

    private static long trailer(int pe, int payloadWords) {
        return (long) pe << 32 | payloadWords;
    }

    private static int peOf(long trailer) {
        return (int) (trailer >>> 32);
    }

    private static boolean isMismatch(long trailer) {
        return (int) trailer == MISMATCH;
    }

    private static int wordsOf(long trailer) {
        int count = (int) trailer;
        if (count >= 0 && count <= MAX_PAYLOAD / Long.BYTES) {
            return HEADER + count;
        }
        if (count != MISMATCH) {
            throw new IllegalArgumentException("a collective's envelope is corrupt: it claims " + count + " words");
        }
        return 2 * HEADER;
    }
}
