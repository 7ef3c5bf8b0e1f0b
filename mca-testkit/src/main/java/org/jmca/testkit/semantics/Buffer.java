package org.jmca.testkit.semantics;

import java.util.Arrays;
import org.jmca.shmem.Span;

/** A span for a call to use, and the span around it, whose other elements no call may touch. */
record Buffer<A>(Type<A> type, Buffers.Kind kind, Span<A> span, Span<A> whole, int margin) {
    static final long GUARD = 0x5a;

    /** Overwrites a source, which a call has finished with. */
    void spoil() {
        span.segment().fill((byte) 0x6b);
    }

    void expect(long[] bits, String what) {
        long[] all = type.read(whole);
        String where = what + " in a " + kind + " span of " + type;
        Expect.equal(Arrays.copyOfRange(all, margin, all.length - margin), bits, where);
        for (int i = 0; i < margin; i++) {
            Expect.equal(all[i], GUARD, where + ": an element before it");
            Expect.equal(all[all.length - 1 - i], GUARD, where + ": an element after it");
        }
    }

    /** Contents for a destination, which differ from most results and from zero. */
    static long[] blank(int length) {
        long[] bits = new long[length];
        Arrays.fill(bits, 0x33);
        return bits;
    }
}
