package org.jmca.btl.sm;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Segment;

/** Reads this PE's inbox. Only the rings of peers that have sent something are polled. */
final class SharedMemoryTransport implements Transport {
    private final Inbox inbox;
    private final Job job;
    private final JobMap map;
    private final Receiver receiver;
    private final Log log;
    private final Queue<Neighbour> neighbours = new ConcurrentLinkedQueue<>();
    private final Queue<Loss> losses = new ConcurrentLinkedQueue<>();
    private final BitSet joined = new BitSet();
    private volatile boolean hasLosses;
    private Ring.Reader[] readers = {};
    private int sendersSeen;

    private record Loss(int pe, String how) {}

    SharedMemoryTransport(Inbox inbox, Context context) {
        this.inbox = inbox;
        this.job = context.get(Job.class);
        this.map = context.get(JobMap.class);
        this.receiver = context.get(Receiver.class);
        this.log = context.log();
    }

    @Override
    public boolean reaches(int pe) {
        return pe != job.myPe() && Cards.shareMemory(map, job.myPe(), pe);
    }

    @Override
    public Endpoint endpoint(int pe) {
        var neighbour = new Neighbour(pe, inbox.shape(), job, map, log, how -> lost(pe, how));
        neighbours.add(neighbour);
        return neighbour;
    }

    @Override
    public int poll() {
        return hasLosses ? reportLosses() : readRings();
    }

    private int readRings() {
        int senders = inbox.senders();
        if (senders != sendersSeen) {
            sendersSeen = senders;
            addReaders();
        }
        int work = 0;
        for (Ring.Reader reader : readers) {
            if (reader.hasMessage()) {
                work += read(reader);
            }
        }
        return work;
    }

    private int read(Ring.Reader reader) {
        try {
            return reader.read(receiver);
        } catch (Ring.CorruptException e) {
            readers = Arrays.stream(readers).filter(other -> other != reader).toArray(Ring.Reader[]::new);
            job.peerFailed(reader.source(), String.valueOf(e.getMessage()));
            return 1;
        }
    }

    private void addReaders() {
        for (int pe = 0; pe < job.nPes(); pe++) {
            if (!joined.get(pe) && inbox.hasJoined(pe)) {
                joined.set(pe);
                readers = Arrays.copyOf(readers, readers.length + 1);
                readers[readers.length - 1] = inbox.reader(pe);
            }
        }
    }

    /** From any context. The report waits for a poll, which first delivers the peer's last words. */
    private void lost(int pe, String how) {
        losses.add(new Loss(pe, how));
        hasLosses = true;
        wake();
    }

    private int reportLosses() {
        hasLosses = false;
        int work = 0;
        for (Loss loss; (loss = losses.poll()) != null; work++) {
            work += readRings();
            job.peerFailed(loss.pe(), loss.how());
        }
        return work;
    }

    @Override
    public boolean pinsSegments() {
        return false;
    }

    @Override
    public boolean arm() {
        inbox.arm();
        boolean idle = !hasLosses && inbox.senders() == sendersSeen;
        for (Ring.Reader reader : readers) {
            idle &= !reader.hasMessage();
        }
        if (!idle) {
            inbox.disarm();
        }
        return idle;
    }

    @Override
    public void block(long timeoutNanos) {
        inbox.sleep(timeoutNanos);
        inbox.disarm();
    }

    @Override
    public void wake() {
        inbox.wake();
    }

    @Override
    public void expose(Segment segment) {
        // A thread that raced with the withdrawal may have mapped a peer's former segment of this id once more.
        unmap(segment);
        inbox.publish(segment.id(), segment.shared().handle());
    }

    @Override
    public void withdraw(Segment segment) {
        inbox.retract(segment.id());
        unmap(segment);
    }

    private void unmap(Segment segment) {
        for (Neighbour neighbour : neighbours) {
            neighbour.unmap(segment.id());
        }
    }

    void close() {
        for (Neighbour neighbour : neighbours) {
            neighbour.close();
        }
    }
}
