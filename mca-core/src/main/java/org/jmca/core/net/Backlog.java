package org.jmca.core.net;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.core.net.Peer.Posted;
import org.jmca.core.progress.JobState;
import org.jmca.spi.job.Progress;

/** Retries, in order for each peer, the posted messages for which a transport had no room. */
final class Backlog implements Progress.Task {
    private final JobState job;
    private final Progress progress;
    private final Queue<Peer> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicInteger count = new AtomicInteger();

    Backlog(JobState job, Progress progress) {
        this.job = job;
        this.progress = progress;
    }

    /** Call it with the peer's monitor. */
    void add(Peer peer, Posted message) {
        peer.queue.add(message);
        if (!peer.backlogged) {
            peer.backlogged = true;
            waiting.add(peer);
            count.incrementAndGet();
            progress.runSoon();
        }
    }

    @Override
    public int run() {
        int sent = 0;
        for (int turns = count.get(); turns > 0; turns--) {
            Peer peer = waiting.remove();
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
    public boolean pending() {
        return count.get() > 0;
    }

    private int retry(Peer peer) {
        if (job.ending() != null) {
            peer.queue.clear();
        }
        int sent = 0;
        for (Posted m; (m = peer.queue.peek()) != null; sent++) {
            if (!peer.endpoint.trySend(m.tag(), m.a(), m.b(), m.c(), m.d(), m.payload(), m.offset(), m.length())) {
                break;
            }
            peer.queue.remove();
        }
        return sent;
    }

    private void requeueOrRelease(Peer peer) {
        if (peer.queue.isEmpty()) {
            peer.backlogged = false;
            count.decrementAndGet();
        } else {
            waiting.add(peer);
        }
    }
}
