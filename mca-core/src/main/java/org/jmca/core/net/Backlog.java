package org.jmca.core.net;

import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.net.PeerQueue.Posted;
import org.jmca.spi.job.Progress;

/** Retries, in order for each peer, the posted messages for which a transport had no room. */
final class Backlog implements Progress.Task {
    /** How many bytes of copies may wait for one peer. The last may go past it, so that any one message fits. */
    static final int COPY_LIMIT = 256 << 10;

    private static final int COPY_OVERHEAD = 128;

    private final JobState job;
    private final Progress progress;
    private final Queue<PeerQueue> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicInteger count = new AtomicInteger();

    Backlog(JobState job, Progress progress) {
        this.job = job;
        this.progress = progress;
    }

    /** Call it with the peer's monitor. */
    void add(PeerQueue peer, Posted message) {
        peer.queue.add(message);
        if (!peer.backlogged) {
            peer.backlogged = true;
            waiting.add(peer);
            count.incrementAndGet();
            progress.runSoon();
        }
    }

    /**
     * Queues a copy of a message, within a limit. If senders waited for the queue to empty instead, a peer that keeps
     * asking for replies would silence them for as long as it liked.
     */
    boolean tryAddCopy(
            PeerQueue peer, int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        synchronized (peer) {
            if (peer.charged >= COPY_LIMIT) {
                return false;
            }
            MemorySegment copy = MemorySegment.ofArray(new long[Math.ceilDiv(length, Long.BYTES)]);
            MemorySegment.copy(payload, offset, copy, 0, length);
            Posted message = new Posted(tag, a, b, c, d, copy, 0, length, length + COPY_OVERHEAD);
            peer.charged += message.charge();
            add(peer, message);
            return true;
        }
    }

    @Override
    public int run() {
        int sent = 0;
        for (int turns = count.get(); turns > 0; turns--) {
            PeerQueue peer = waiting.remove();
            synchronized (peer) {
                try {
                    sent += retry(peer);
                } finally {
                    requeueOrRelease(peer);
                }
            }
        }
        return sent;
    }

    @Override
    public boolean runsOnRequest() {
        return true;
    }

    @Override
    public boolean pending() {
        return count.get() > 0;
    }

    /** Drops all that is queued. */
    void clear() {
        for (PeerQueue peer = waiting.poll(); peer != null; peer = waiting.poll()) {
            synchronized (peer) {
                peer.queue.clear();
            }
        }
        count.set(0);
    }

    private int retry(PeerQueue peer) {
        if (job.ending() != null) {
            peer.queue.clear();
            peer.charged = 0;
        }
        int sent = 0;
        for (Posted m; (m = peer.queue.peek()) != null; sent++) {
            if (!peer.endpoint.trySend(m.tag(), m.a(), m.b(), m.c(), m.d(), m.payload(), m.offset(), m.length())) {
                break;
            }
            peer.charged -= peer.queue.remove().charge();
        }
        return sent;
    }

    private void requeueOrRelease(PeerQueue peer) {
        if (peer.queue.isEmpty()) {
            peer.backlogged = false;
            count.decrementAndGet();
        } else {
            waiting.add(peer);
        }
    }
}
