package org.jmca.btl.verbs;

import java.util.List;
import org.jmca.btl.verbs.connect.Connector;
import org.jmca.btl.verbs.connect.EndpointTable;
import org.jmca.btl.verbs.connect.Handshake;
import org.jmca.btl.verbs.connect.RailPlan;
import org.jmca.btl.verbs.datapath.Connection;
import org.jmca.btl.verbs.device.Adapter;
import org.jmca.btl.verbs.device.DeviceInventory;
import org.jmca.btl.verbs.device.Settings;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.SetupException;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Segment;

/**
 * The transport. Three locks keep native calls from racing with {@link #close}: {@code polling} for progress context,
 * each {@link Connection}'s for posts, and the {@link CompletionWaiter}'s for the progress thread.
 */
final class VerbsTransport implements Transport {
    private final Job job;
    private final Progress progress;
    private final RailPlan plan;
    private final List<Adapter> adapters;
    private final Connector connector;
    private final EndpointTable endpoints;
    private final CompletionDispatcher dispatcher;
    private final CompletionWaiter waiter;
    private final Object polling = new Object();
    private boolean closed;

    private VerbsTransport(Context context, RailPlan plan, Settings settings) {
        this.plan = plan;
        job = context.get(Job.class);
        progress = context.get(Progress.class);
        adapters = plan.adapters();
        connector = new Connector(context, plan, settings);
        endpoints = new EndpointTable(context, plan, settings, connector, this::connect);
        dispatcher = new CompletionDispatcher(context, plan, endpoints, connector, settings.maxPayload());
        waiter = new CompletionWaiter(adapters, job, context.log());
    }

    static VerbsTransport start(Context context, DeviceInventory inventory, Settings settings) throws Declined {
        try {
            RailPlan plan = new RailPlan(context, inventory);
            inventory.closeAllBut(plan.adapters());
            if (plan.adapters().isEmpty()) {
                throw new Declined("no subgrouper has paired any of its ports: see sbgp/ibnet");
            }
            return new VerbsTransport(context, plan, settings);
        } catch (VerbsException e) {
            // The peers count on this PE's ports by now, so it is too late to decline.
            throw new SetupException(e.getMessage());
        }
    }

    private void connect(Connection connection) {
        connector.want(connection);
        waiter.wake();
        progress.runSoon();
    }

    @Override
    public boolean reaches(int pe) {
        return !plan.to(pe).isEmpty();
    }

    @Override
    public Endpoint endpoint(int pe) {
        return endpoints.get(pe);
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
        for (Connection connection : endpoints.connections()) {
            all &= connection.drained();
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
        waiter.sleep(connector.pending() ? Math.min(timeoutNanos, Handshake.FIRST_PAUSE_NANOS) : timeoutNanos);
    }

    @Override
    public void wake() {
        waiter.wake();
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
                endpoints.connections().forEach(connection -> connection.forget(segment.id()));
                adapters.forEach(adapter -> withdraw(adapter, segment));
            }
        }
    }

    /** Memory that stays registered stays locked, and peers can still reach it. */
    private void withdraw(Adapter adapter, Segment segment) {
        try {
            adapter.withdraw(segment.id());
        } catch (VerbsException e) {
            job.fail(e.getMessage());
        }
    }

    /** Stops all use of the adapters, which may then be closed. */
    void close() {
        waiter.close();
        synchronized (polling) {
            closed = true;
            endpoints.close();
            try {
                dispatcher.sayGoodbye();
            } catch (VerbsException brokenDevice) {
                // The peers find out from their own adapters.
            }
        }
    }
}
