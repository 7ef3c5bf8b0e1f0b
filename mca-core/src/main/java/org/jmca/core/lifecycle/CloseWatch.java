package org.jmca.core.lifecycle;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Progress;

/**
 * Finds peers that are in {@code close}. A PE that waits for another asks it once, and is answered only if that one's
 * {@code close} has to wait long. Telling everybody unasked would connect every pair of a large job.
 */
public final class CloseWatch implements ClosingPeers, Receiver {
    /** PEs never close at quite the same time, and a thread that waits until its own PE does is no mistake. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private static final int UNKNOWN = 0;
    private static final int ASKED = 1;
    private static final int CLOSING = 2;

    private final JobState job;
    private final Progress progress;
    private final Channel channel;
    private final AtomicIntegerArray states;
    private final Queue<Integer> askers = new ConcurrentLinkedQueue<>();

    public CloseWatch(JobState job, Progress progress, Network network) {
        this.job = job;
        this.progress = progress;
        this.states = new AtomicIntegerArray(job.nPes());
        this.channel = network.channel("core.closing", this);
    }

    @Override
    public boolean isClosing(int pe) {
        int state = states.get(pe);
        if (state == UNKNOWN && pe != job.myPe() && states.compareAndSet(pe, UNKNOWN, ASKED)) {
            tell(pe, ASKED);
        }
        return state == CLOSING;
    }

    /** Whether a {@code close} that began at that {@link System#nanoTime} has waited long enough to tell others. */
    public static boolean isOverdue(long closingSince) {
        return System.nanoTime() - closingSince > GRACE.toNanos();
    }

    /** Call it again and again while {@code close} is overdue. */
    public void answer() {
        while (!askers.isEmpty()) {
            tell(askers.remove(), CLOSING);
        }
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        if (kind == CLOSING) {
            states.set(source, CLOSING);
        } else {
            askers.add(source);
        }
    }

    private void tell(int pe, int kind) {
        job.reaching(() -> channel.post(pe, kind, 0, 0, 0, 0));
        progress.flush();
    }
}
