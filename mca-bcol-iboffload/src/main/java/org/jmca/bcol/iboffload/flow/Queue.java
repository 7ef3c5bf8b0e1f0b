package org.jmca.bcol.iboffload.flow;

/** The queues between two members. */
public enum Queue {
    /** Envelopes. Each costs a credit. */
    BARRIER(0),
    /** Data up to the eager limit. Each message costs a credit. */
    REGULAR(1),
    /** The pieces of longer data, which leave only when the receiver has said that it is ready. */
    LARGE(2),
    /** Credits and readiness that found no other message to ride on. */
    CREDIT(3);

    /** The kind of its messages. */
    public final int index;

    Queue(int index) {
        this.index = index;
    }

    public static Queue ofKind(int source, int kind) {
        return switch (kind) {
            case 0 -> BARRIER;
            case 1 -> REGULAR;
            case 2 -> LARGE;
            case 3 -> CREDIT;
            default -> throw new CorruptMessage(source, "its kind is " + kind);
        };
    }
}
