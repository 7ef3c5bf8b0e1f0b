package org.jmca.btl.verbs.datapath;

import java.util.Arrays;
import org.jmca.spi.job.Heap;
import org.jspecify.annotations.Nullable;

/**
 * What one connection knows of the peer's heap segments. A reply can outlive the segment that it describes, whose id is
 * then used again, so it counts only with the ticket of the request that is open. Guarded by its connection.
 */
public final class RemoteKeys {
    /** A peer's segment, or with size 0 the answer that it has no such segment. */
    public record Key(long address, long size, int remoteKey) {}

    private @Nullable Key[] keys = new Key[0];
    private long[] openTickets = new long[0];
    private long lastTicket;

    @Nullable
    public Key get(int segment) {
        return segment < keys.length ? keys[segment] : null;
    }

    boolean isAsked(int segment) {
        return segment < keys.length && openTickets[segment] != 0;
    }

    public long nextTicket() {
        return ++lastTicket;
    }

    public void asked(int segment, long ticket) {
        if (segment >= keys.length) {
            int length = Math.min(Heap.MAX_SEGMENTS, 2 * segment + 8);
            keys = Arrays.copyOf(keys, length);
            openTickets = Arrays.copyOf(openTickets, length);
        }
        openTickets[segment] = ticket;
    }

    public void answered(int segment, long ticket, Key key) {
        if (segment >= 0 && isAsked(segment) && openTickets[segment] == ticket) {
            keys[segment] = key;
            openTickets[segment] = 0;
        }
    }

    public void forget(int segment) {
        if (segment < keys.length) {
            keys[segment] = null;
            openTickets[segment] = 0;
        }
    }
}
