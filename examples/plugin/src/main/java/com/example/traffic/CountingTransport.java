package com.example.traffic;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Segment;

/** Stands in for several transports, and gives each peer the best of them. */
final class CountingTransport implements Transport {
    /** One thread cannot sleep in two transports at once, so it takes them in turns of this length. */
    private static final long TURN_NANOS = 500_000;

    private final Transport[] byPeer;
    private final Transport[] used;
    private final LongAdder[] sent;
    private final boolean direct;

    CountingTransport(List<Transport> bestFirst, int myPe, int nPes, boolean direct) {
        this.direct = direct;
        byPeer = new Transport[nPes];
        sent = new LongAdder[nPes];
        for (int pe = 0; pe < nPes; pe++) {
            sent[pe] = new LongAdder();
            byPeer[pe] = pe == myPe && !direct ? null : best(bestFirst, pe);
        }
        used = Arrays.stream(byPeer).filter(Objects::nonNull).distinct().toArray(Transport[]::new);
    }

    private static Transport best(List<Transport> bestFirst, int pe) {
        return bestFirst.stream().filter(inner -> inner.reaches(pe)).findFirst().orElse(null);
    }

    long[] bytesSent() {
        return Arrays.stream(sent).mapToLong(LongAdder::sum).toArray();
    }

    @Override
    public boolean reaches(int pe) {
        return byPeer[pe] != null;
    }

    @Override
    public Endpoint endpoint(int pe) {
        return new CountingEndpoint(byPeer[pe].endpoint(pe), sent[pe], direct);
    }

    @Override
    public int poll() {
        int work = 0;
        for (Transport inner : used) {
            work += inner.poll();
        }
        return work;
    }

    @Override
    public void flush() {
        for (Transport inner : used) {
            inner.flush();
        }
    }

    @Override
    public boolean drained() {
        return Arrays.stream(used).allMatch(Transport::drained);
    }

    @Override
    public boolean arm() {
        for (Transport inner : used) {
            if (!inner.arm()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void block(long timeoutNanos) {
        for (Transport inner : used) {
            inner.block(used.length == 1 ? timeoutNanos : Math.min(timeoutNanos / used.length, TURN_NANOS));
        }
    }

    @Override
    public void wake() {
        for (Transport inner : used) {
            inner.wake();
        }
    }

    @Override
    public void expose(Segment segment) {
        for (Transport inner : used) {
            inner.expose(segment);
        }
    }

    @Override
    public void withdraw(Segment segment) {
        for (Transport inner : used) {
            inner.withdraw(segment);
        }
    }
}
