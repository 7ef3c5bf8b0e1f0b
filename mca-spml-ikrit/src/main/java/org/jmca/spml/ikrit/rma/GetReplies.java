package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.protocol.CreditWindow;
import org.jmca.spi.protocol.PeerTable;

/** Bounds the replies that each target owes this PE, and with them its queue, and hands each one to its get. */
public final class GetReplies {
    /** How many replies a target may owe, where they are read from its heap as they are sent. */
    static final int WINDOW = 1024;

    /** A strided reply is a copy on the target's Java heap, so it counts as this many. */
    static final int PACKED_COST = 32;

    /** So may a gather's reply be, which counts as one for each so many bytes. Four of the longest fit. */
    static final int GATHERED_BYTES_PER_COST = 4 * Wire.MAX_INDEXED / WINDOW;

    private final RmaServices services;
    private final PeerTable<CreditWindow> windows;

    public GetReplies(RmaServices services) {
        this.services = services;
        this.windows = new PeerTable<>(services.job().nPes(), _ -> new CreditWindow(WINDOW));
    }

    CreditWindow windowOf(int pe) {
        return windows.get(pe);
    }

    /** Takes a DATA, VALUE or GET_REFUSED. */
    public void onReply(int source, int kind, long id, long word, MemorySegment buffer, long offset, int length) {
        Transfer request = services.gets().find(source, id);
        if (request == null || !windows.get(source).refund(request.replyCost)) {
            services.ignore(source, "a reply");
            return;
        }
        switch (kind) {
            case Wire.DATA -> request.onData(buffer, offset, length);
            case Wire.VALUE -> request.onValue(word);
            default -> request.onRefused("PE " + source + " refused a get: " + Wire.describeFault(word));
        }
    }
}
