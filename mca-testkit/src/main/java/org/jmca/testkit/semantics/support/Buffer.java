package org.jmca.testkit.semantics.support;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.jmca.shmem.Span;

/**
 * A span for a call to use, and the span around it, whose other elements no call may touch.
 *
 * @param positions where each of the span's elements lies in the whole
 */
public record Buffer<A>(Type<A> type, Buffers.Kind kind, Span<A> span, Span<A> whole, IntUnaryOperator positions) {
    public static final long GUARD = 0x5a;

    /** Overwrites a source, which a call has finished with. */
    public void spoil() {
        whole.segment().fill((byte) 0x6b);
    }

    public void expect(long[] bits, String what) {
        long[] all = type.read(whole);
        long[] elements = new long[(int) span.length()];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = all[positions.applyAsInt(i)];
            all[positions.applyAsInt(i)] = GUARD;
        }
        String where = what + " in a " + kind + " span of " + type;
        Expect.equal(elements, bits, where);
        Expect.equal(all, filled(all.length, GUARD), where + ", around its elements");
    }

    public static long[] filled(int length, long value) {
        long[] bits = new long[length];
        Arrays.fill(bits, value);
        return bits;
    }

    /** Contents for a destination, which differ from most results and from zero. */
    public static long[] blank(int length) {
        return filled(length, 0x33);
    }
}
