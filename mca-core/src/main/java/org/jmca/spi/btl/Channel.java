package org.jmca.spi.btl;

import java.lang.foreign.MemorySegment;

/**
 * One protocol's active messages. A <em>kind</em> is from 0 to 255, and means what the protocol likes. Messages to one
 * PE arrive in the order in which they were accepted, across all channels. They may be coalesced: see {@link
 * org.jmca.spi.job.Progress#flush}. Pass {@link MemorySegment#NULL} for no payload.
 */
public interface Channel {
    /** See {@link Endpoint#trySend}. For any context. */
    boolean trySend(int pe, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length);

    /**
     * See {@link Endpoint#tryLend}. For any context and any payload: where the transport does not borrow, it copies,
     * and {@code returned} runs before this returns.
     */
    boolean tryLend(
            int pe,
            int kind,
            long a,
            long b,
            long c,
            long d,
            MemorySegment payload,
            long offset,
            int length,
            Completion returned);

    /** Sends, and drives progress until there is room. Not for progress context. */
    void send(int pe, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length);

    /**
     * Sends, or queues the message until there is room. For any context, and meant for replies. The queue keeps the
     * payload by reference, and is as long as the protocol lets it grow: bound the requests that lead here.
     */
    void post(int pe, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length);

    /** Like {@code post}, for a payload that is about to change: what has to wait in the queue is a copy. */
    default void postCopy(int pe, int kind, long a, long b, long c, long d, MemorySegment payload, int length) {
        if (!trySend(pe, kind, a, b, c, d, payload, 0, length)) {
            MemorySegment copy = MemorySegment.ofArray(new long[Math.ceilDiv(length, Long.BYTES)]);
            MemorySegment.copy(payload, 0, copy, 0, length);
            post(pe, kind, a, b, c, d, copy, 0, length);
        }
    }

    /** Does {@code send} without a payload. */
    default void send(int pe, int kind, long a, long b, long c, long d) {
        send(pe, kind, a, b, c, d, MemorySegment.NULL, 0, 0);
    }

    /** Does {@code post} without a payload. */
    default void post(int pe, int kind, long a, long b, long c, long d) {
        post(pe, kind, a, b, c, d, MemorySegment.NULL, 0, 0);
    }
}
