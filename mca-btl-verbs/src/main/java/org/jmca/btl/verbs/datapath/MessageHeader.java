package org.jmca.btl.verbs.datapath;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/**
 * The start of each message on a connection: type (2 bytes), returned credits (2), tag (4) and four words. The payload
 * follows. The send's immediate data names the connection.
 */
public final class MessageHeader {
    public static final int SIZE = 40;

    /** An active message. No other type costs a credit, or has a payload. */
    public static final int MESSAGE = 1;
    /** Nothing but credits. */
    public static final int CREDITS = 2;
    /** The tag is a segment id, and the first word a ticket. */
    static final int KEY_REQUEST = 3;
    /** Repeats tag and ticket, and adds the segment's address, size (0 if there is none) and remote key. */
    static final int KEY_REPLY = 4;

    private MessageHeader() {}

    public static void write(
            MemorySegment to, long at, int type, int credits, int tag, long a, long b, long c, long d) {
        to.set(JAVA_CHAR, at, (char) type);
        to.set(JAVA_CHAR, at + 2, (char) credits);
        to.set(JAVA_INT, at + 4, tag);
        to.set(JAVA_LONG, at + 8, a);
        to.set(JAVA_LONG, at + 16, b);
        to.set(JAVA_LONG, at + 24, c);
        to.set(JAVA_LONG, at + 32, d);
    }

    /** Whether {@code length} bytes are a message. The other readers are safe only if so. */
    public static boolean valid(MemorySegment from, long at, int length, int maxPayload) {
        if (length < SIZE) {
            return false;
        }
        return switch (type(from, at)) {
            case MESSAGE -> length - SIZE <= maxPayload;
            case CREDITS, KEY_REQUEST, KEY_REPLY -> length == SIZE;
            default -> false;
        };
    }

    public static int type(MemorySegment from, long at) {
        return from.get(JAVA_CHAR, at);
    }

    public static int credits(MemorySegment from, long at) {
        return from.get(JAVA_CHAR, at + 2);
    }

    public static int tag(MemorySegment from, long at) {
        return from.get(JAVA_INT, at + 4);
    }

    public static long word(MemorySegment from, long at, int index) {
        return from.get(JAVA_LONG, at + 8 + 8L * index);
    }
}
