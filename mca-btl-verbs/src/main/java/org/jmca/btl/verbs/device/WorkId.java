package org.jmca.btl.verbs.device;

/** Packs a work request's kind, owner and slot into its {@code wr_id}, which its completion returns. */
public final class WorkId {
    /** Its owner is a connection, and its slot an entry of that connection's send queue. */
    public static final int OPERATION = 0;
    /** Its slot is a buffer of the shared receive queue. */
    public static final int MESSAGE = 1;
    /** Its owner is a port's number, and its slot a buffer of that port. */
    public static final int DATAGRAM_OUT = 2;
    /** Like {@link #DATAGRAM_OUT}. */
    static final int DATAGRAM_IN = 3;

    private WorkId() {}

    public static long of(int kind, int owner, int slot) {
        return ((long) owner << 32) | ((long) slot << 2) | kind;
    }

    public static int kind(long id) {
        return (int) id & 3;
    }

    public static int owner(long id) {
        return (int) (id >>> 32);
    }

    public static int slot(long id) {
        return (int) id >>> 2;
    }
}
