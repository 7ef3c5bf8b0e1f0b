package org.jmca.btl.verbs;

import java.util.List;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.SetupException;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Segment;
import org.jmca.spi.sbgp.PortPairs;

/**
 * The transport. Three locks keep native calls from racing with {@link #close}: {@code polling} for progress context,
 * each {@link Link}'s for posts, and the {@link Sleeper}'s for the progress thread.
 */
final class VerbsTransport implements Transport {
    private final Job job;
    private final Progress progress;
    private final Wiring wiring;
    private final List<Adapter> adapters;
    private final Connector connector;
    private final Peers peers;
    private final Dispatcher dispatcher;
    private final Sleeper sleeper;
    private final Object polling = new Object();
    private boolean closed;

    private VerbsTransport(Context context, Wiring wiring, Settings settings) {
        this.wiring = wiring;
        job = context.get(Job.class);
        progress = context.get(Progress.class);
        adapters = wiring.adapters();
        connector = new Connector(job, context.get(JobMap.class), wiring, settings, context.log());
        peers = new Peers(job, context.get(Heap.class), wiring, settings, connector, this::connect);
        dispatcher = new Dispatcher(
                job, context.get(Receiver.class), wiring, peers, connector, context.log(), settings.maxPayload());
        sleeper = new Sleeper(adapters, job, context.log());
    }

    static VerbsTransport start(Context context, Hardware hardware, Settings settings) throws Declined {
        try {
            Wiring wiring = new Wiring(hardware, context.get(JobMap.class), context.get(PortPairs.class));
            hardware.closeAllBut(wiring.adapters());
            if (wiring.adapters().isEmpty()) {
                throw new Declined("no subgrouper has paired any of its ports: see sbgp/ibnet");
            }
            return new VerbsTransport(context, wiring, settings);
        } catch (VerbsException e) {
            // The peers count on this PE's ports by now, so it is too late to decline.
            throw new SetupException(e.getMessage());
        }
    }

    private void connect(Link link) {
        connector.want(link);
        sleeper.wake();
        progress.runSoon();
    }

    @Override
    public boolean reaches(int pe) {
        return !wiring.to(pe).isEmpty();
    }

    @Override
    public Endpoint endpoint(int pe) {
        return peers.get(pe);
    }

    @Override
    public int poll() {
        synchronized (polling) {
            try {
                return closed ? 0 : dispatcher.poll() + connector.run();
            } catch (VerbsException e) {
                job.fail(e.getMessage());
                return 0;
            }
        }
    }

    @Override
    public void flush() {
        if (connector.pending()) {
            synchronized (polling) {
                if (!closed) {
                    connector.run();
                }
            }
        }
    }

    @Override
    public boolean drained() {
        boolean all = true;
        for (Link link : peers.links()) {
            all &= link.drained();
        }
        return all;
    }

    @Override
    public boolean arm() {
        synchronized (polling) {
            try {
                for (int i = 0; i < adapters.size() && !closed; i++) {
                    if (!adapters.get(i).completions.arm()) {
                        return false;
                    }
                }
            } catch (VerbsException e) {
                job.fail(e.getMessage());
            }
            return true;
        }
    }

    @Override
    public void block(long timeoutNanos) {
        sleeper.sleep(connector.pending() ? Math.min(timeoutNanos, Handshake.FIRST_PAUSE_NANOS) : timeoutNanos);
    }

    @Override
    public void wake() {
        sleeper.wake();
    }

    @Override
    public void expose(Segment segment) {
        synchronized (polling) {
            try {
                for (int i = 0; i < adapters.size() && !closed; i++) {
                    adapters.get(i).expose(segment);
                }
            } catch (VerbsException e) {
                withdraw(segment);
                throw new SetupException(e.getMessage());
            }
        }
    }

    @Override
    public void withdraw(Segment segment) {
        synchronized (polling) {
            if (!closed) {
                peers.links().forEach(link -> link.forget(segment.id()));
                adapters.forEach(adapter -> withdraw(adapter, segment));
            }
        }
    }

    /** Memory that stays registered stays locked, and open to peers. */
    private void withdraw(Adapter adapter, Segment segment) {
        try {
            adapter.withdraw(segment.id());
        } catch (VerbsException e) {
            job.fail(e.getMessage());
        }
    }

    /** Stops all use of the adapters, which may then be closed. */
    void close() {
        sleeper.close();
        synchronized (polling) {
            closed = true;
            peers.close();
            try {
                dispatcher.sayGoodbye();
            } catch (VerbsException brokenDevice) {
                // The peers find out from their own adapters.
            }
        }
    }
}
