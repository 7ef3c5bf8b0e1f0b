package org.jmca.spml.ikrit.send;

import java.util.List;

/**
 * The kinds of active message, and their words. Amounts of credit are totals since the start, in bytes.
 *
 * <pre>
 * kind      a                       b                                 c       d     payload
 * MESSAGE   length                  position                                        the bytes from that position
 * CREDIT    received
 * PROBE     needed by the sender
 * STATUS    received                the answering PE's stall, or 0
 * DEADLOCK  the stall given up
 * TRACER    origin                  first PE                          digest  hops
 * </pre>
 */
public final class SendWire {
    public static final String CHANNEL = "spml.ikrit.send";

    public static final int MESSAGE = 0;
    static final int CREDIT = 1;
    static final int PROBE = 2;
    static final int STATUS = 3;
    static final int DEADLOCK = 4;
    static final int TRACER = 5;

    /** What a buffered message counts beyond its payload, so that empty ones are bounded too. */
    public static final int OVERHEAD = 64;

    private static final List<String> KINDS = List.of("MESSAGE", "CREDIT", "PROBE", "STATUS", "DEADLOCK", "TRACER");

    private SendWire() {}

    /** One line about any message, however corrupt. */
    static String dump(int kind, long a, long b, long c, long d, int length) {
        String name = kind < KINDS.size() ? KINDS.get(kind) : "kind " + kind;
        return "%s [0x%x 0x%x 0x%x 0x%x] %s bytes".formatted(name, a, b, c, d, length);
    }
}
