package org.jmca.btl.verbs;

/** What a work request's id tells when its completion comes back: its kind, whose it is, and its slot there. */
final class WorkId {
    /** Its owner is a link, and its slot an entry of that link's send queue. */
    static final int OPERATION = 0;
    /** Its slot is a buffer of the shared receive queue. */
    static final int MESSAGE = 1;
    /** Its owner is a port's number, and its slot a buffer of that port. */
    static final int DATAGRAM_OUT = 2;
    /** Like {@link #DATAGRAM_OUT}. */
    static final int DATAGRAM_IN = 3;

    private WorkId() {}

    static long of(int kind, int owner, int slot) {
        return ((long) owner << 32) | ((long) slot << 2) | kind;
    }

    static int kind(long id) {
        return (int) id & 3;
    }

    static int owner(long id) {
        return (int) (id >>> 32);
    }

    static int slot(long id) {
        return (int) id >>> 2;
    }
}
