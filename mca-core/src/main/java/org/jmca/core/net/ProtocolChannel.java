package org.jmca.core.net;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.job.Progress;

/** Sends one protocol's messages, behind whatever is queued for their peer. */
record ProtocolChannel(int firstTag, MessageRouter network, Backlog backlog, Progress progress) implements Channel {

    @Override
    public boolean trySend(
            int pe, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        PeerQueue peer = use(pe);
        return peer.backlogged
                ? backlog.tryAddCopy(peer, tag(kind), a, b, c, d, payload, offset, length)
                : peer.endpoint.trySend(tag(kind), a, b, c, d, payload, offset, length);
    }

    @Override
    public boolean tryLend(
            int pe,
            int kind,
            long a,
            long b,
            long c,
            long d,
            MemorySegment payload,
            long offset,
            int length,
            Completion returned) {
        PeerQueue peer = use(pe);
        if (!peer.backlogged && peer.endpoint.borrows(payload, length)) {
            return peer.endpoint.tryLend(tag(kind), a, b, c, d, payload, offset, length, returned);
        }
        boolean sent = trySend(pe, kind, a, b, c, d, payload, offset, length);
        if (sent) {
            returned.complete(0);
        }
        return sent;
    }

    @Override
    public void send(int pe, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        for (long wait = Progress.START; !trySend(pe, kind, a, b, c, d, payload, offset, length); ) {
            wait = progress.idle(wait, "room to send");
        }
    }

    @Override
    public void post(int pe, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        PeerQueue peer = use(pe);
        if (peer.backlogged || !peer.endpoint.trySend(tag(kind), a, b, c, d, payload, offset, length)) {
            synchronized (peer) {
                backlog.add(peer, new PeerQueue.Posted(tag(kind), a, b, c, d, payload, offset, length, 0));
            }
        }
    }

    private PeerQueue use(int pe) {
        PeerQueue peer = network.peer(pe);
        if (!peer.used) {
            peer.used = true;
        }
        return peer;
    }

    private int tag(int kind) {
        return firstTag | Objects.checkIndex(kind, 256);
    }
}
