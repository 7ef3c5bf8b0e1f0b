package org.jmca.btl.tcp.frame;

/**
 * The layout of a message on the wire, little-endian.
 *
 * <pre>
 * | tag (4) | length (4) | a (8) | b (8) | c (8) | d (8) | payload | padding to 8 bytes |
 * </pre>
 *
 * A negative length marks one of the transport's own frames, which have no payload.
 */
public final class Frame {
    static final int TAG = 0;
    public static final int LENGTH = 4;
    static final int A = 8;
    static final int B = 16;
    static final int C = 24;
    static final int D = 32;
    public static final int HEADER = 40;

    /** As a length: asks for a {@link #RECEIPT} with the same {@code a}. */
    public static final int RECEIPT_REQUEST = -1;

    /** As a length: all that was sent before the request has been delivered. */
    public static final int RECEIPT = -2;

    private Frame() {}

    static int size(int length) {
        return HEADER + Math.max(0, length) + padding(length);
    }

    static int padding(int length) {
        return -Math.max(0, length) & (Long.BYTES - 1);
    }
}
