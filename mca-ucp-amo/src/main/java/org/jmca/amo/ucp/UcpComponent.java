package org.jmca.amo.ucp;

import org.jmca.component.AbstractComponent;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Region;
import org.jmca.spi.protocol.RequestPool;
import org.jspecify.annotations.Nullable;

/** {@code amo/ucp}: atomics by this CPU on mapped memory, by the target's CPU, or by the adapter. */
public final class UcpComponent extends AbstractComponent<Atomics> {
    private static final int POOL_STEP = 16;

    private enum Mode {
        CPU,
        DEVICE
    }

    private Mode mode = Mode.CPU;
    private int maxRequests;

    /** For {@link java.util.ServiceLoader}. */
    public UcpComponent() {
        super(Atomics.FRAMEWORK, "ucp", 20);
    }

    @Override
    public void register(Registrar registrar) {
        mode = registrar
                .choice("mode", Mode.CPU)
                .jobWide()
                .declare("What carries out 64-bit atomics: a CPU of the target's host, or its RDMA adapter."
                        + " The two are not atomic against each other, so one serves the whole job.");
        maxRequests = registrar
                .integer("max_requests", 1024, 1, 65_536)
                .level(5)
                .declare("How many fetching atomics, blocking or async, this PE may have under way. Further ones wait,"
                        + " unless their target has less than a sixteenth of them.");
    }

    @Override
    public Atomics init(InitContext<Atomics> context) {
        Job job = context.get(Job.class);
        Network network = context.get(Network.class);
        var size = new RequestPool.Size(POOL_STEP, POOL_STEP, maxRequests, "amo_ucp_max_requests");
        RequestPool<Fetch> requests = new RequestPool<>(context, "atomic", size, Fetch::new);
        DeviceAtomics device = mode == Mode.DEVICE ? new DeviceAtomics(context, requests) : null;
        SoftwareAtomics software = new SoftwareAtomics(context, requests, device != null);
        return new Router(job.myPe(), network, context.get(Ordering.class), software, device);
    }

    private record Router(
            int myPe,
            Network network,
            Ordering root,
            SoftwareAtomics software,
            @Nullable DeviceAtomics device) implements Atomics {
        @Override
        public boolean takesOrdering() {
            return true;
        }

        @Override
        public AtomicRoute route(int pe, Region region, int width) {
            return route(pe, region, width, root);
        }

        @Override
        public AtomicRoute route(int pe, Region region, int width, Ordering ordering) {
            boolean wide = width == Long.BYTES;
            if (device != null && wide) {
                return device.route(pe, region, ordering);
            }
            if (pe == myPe) {
                return new MappedRoute(region.local(), wide);
            }
            if (network.endpoint(pe).isMapped()) {
                return new MappedRoute(region.within(network.map(pe, region.segment())), wide);
            }
            return software.route(pe, region, width, ordering);
        }
    }
}
