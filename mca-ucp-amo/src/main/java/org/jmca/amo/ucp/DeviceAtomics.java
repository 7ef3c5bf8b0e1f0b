package org.jmca.amo.ucp;

import java.util.List;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Update;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Region;
import org.jmca.spi.protocol.Lanes;
import org.jmca.spi.protocol.Request;
import org.jmca.spi.protocol.RequestPool;
import org.jspecify.annotations.Nullable;

/**
 * 64-bit atomics by the target's adapter, which has fetch-add and compare-swap. The rest, floating point too, are
 * compare-swap loops, which wait even in an async call. A run is an operation for each element.
 */
final class DeviceAtomics {
    private static final String REMEDY =
            ". Set amo_ucp_mode=cpu, or give all PEs one RDMA fabric with atomics; `mca info btl` shows what is usable.";

    private final Network network;
    private final Lanes lanes;
    private final Progress progress;
    private final RequestPool<Fetch> requests;
    private final Log log;
    private final boolean tracing;

    DeviceAtomics(Context context, RequestPool<Fetch> requests) {
        this.network = context.get(Network.class);
        this.lanes = context.get(Lanes.class);
        this.progress = context.get(Progress.class);
        this.requests = requests;
        this.log = context.log();
        this.tracing = log.enabled(Log.TRACE);
        JobMap map = context.get(JobMap.class);
        requireAdapters(map);
        requireRails(map, context.get(Job.class).myPe());
    }

    private static void requireAdapters(JobMap map) {
        for (int pe = 0; pe < map.nPes(); pe++) {
            if (map.trait(pe, Network.DEVICE_ATOMICS) == null) {
                throw new SetupException("amo_ucp_mode=device needs an RDMA adapter with atomics on every PE, but PE "
                        + pe + " on " + map.hostName(pe) + " has none" + REMEDY);
            }
        }
    }

    // A rail connects on first use, so this sends nothing. Asking for its own rails keeps this PE's adapter polled.
    private void requireRails(JobMap map, int myPe) {
        for (int pe = 0; pe < map.nPes(); pe++) {
            List<Rail> rails = network.rails(pe);
            if (rails.isEmpty() || !rails.getFirst().hasAtomics()) {
                throw new SetupException("amo_ucp_mode=device needs RDMA atomics between all PEs, but PE " + myPe
                        + " has no such link to PE " + pe + " on " + map.hostName(pe) + REMEDY);
            }
        }
    }

    AtomicRoute route(int pe, Region region, Ordering ordering) {
        Rail rail = network.rails(pe).getFirst();
        // All atomics to a PE are one path. It is not that of the rail's puts, since a put may overtake an atomic.
        return new DeviceRoute(pe, rail, lanes.rail(ordering, pe, this, rail), region);
    }

    private final class DeviceRoute implements AtomicRoute {
        private final int pe;
        private final Rail rail;
        private final Lane lane;
        private final int segment;
        private final long start;

        DeviceRoute(int pe, Rail rail, Lane lane, Region region) {
            this.pe = pe;
            this.rail = rail;
            this.lane = lane;
            this.segment = region.segment();
            this.start = region.offset();
        }

        @Override
        public void post(AtomicOp op, long offset, long value) {
            if (op != AtomicOp.ADD) {
                fetch(op, offset, value);
                return;
            }
            begin("add", offset, value);
            add(offset, value, null);
            lane.issued();
        }

        @Override
        public long fetch(AtomicOp op, long offset, long value) {
            if (op == AtomicOp.ADD) {
                return fetchAdd(offset, value);
            }
            // The first guess saves a read: a compare-swap that fails returns the value too.
            long guess = 0;
            while (true) {
                long found = compareAndExchange(offset, guess, apply(op, guess, value));
                if (found == guess) {
                    return found;
                }
                guess = found;
            }
        }

        @Override
        public long read(long offset) {
            return fetchAdd(offset, 0);
        }

        @Override
        public long compareAndExchange(long offset, long expected, long value) {
            begin("cswap", offset, value);
            try (Request request = requests.take(pe)) {
                compareSwap(offset, expected, value, request);
                request.started();
                return request.await();
            }
        }

        @Override
        public void getAndUpdateAsync(Update update, long offset, LocalBuffer operands, LocalBuffer previous) {
            if (update.instruction() != AtomicOp.ADD) {
                AtomicRoute.super.getAndUpdateAsync(update, offset, operands, previous);
                return;
            }
            for (long i = 0; i < operands.length(); i++) {
                long at = offset + i * Long.BYTES;
                long operand = operands.get(i);
                begin("fadd", at, operand);
                try (Fetch request = requests.take(pe)) {
                    request.detach(lane);
                    add(at, operand, request.storing(previous, i));
                    request.started();
                }
            }
        }

        @Override
        public void compareAndExchangeAsync(
                long offset, LocalBuffer expected, LocalBuffer values, LocalBuffer previous) {
            for (long i = 0; i < values.length(); i++) {
                long at = offset + i * Long.BYTES;
                long value = values.get(i);
                begin("cswap", at, value);
                try (Fetch request = requests.take(pe)) {
                    request.detach(lane);
                    compareSwap(at, expected.get(i), value, request.storing(previous, i));
                    request.started();
                }
            }
        }

        private void compareSwap(long offset, long expected, long value, Completion fetched) {
            for (long wait = Progress.START;
                    !rail.tryCompareSwap(segment, start + offset, expected, value, fetched); ) {
                wait = progress.idle(wait, this);
            }
        }

        private long fetchAdd(long offset, long value) {
            begin("fadd", offset, value);
            try (Request request = requests.take(pe)) {
                add(offset, value, request);
                request.started();
                return request.await();
            }
        }

        private void add(long offset, long value, @Nullable Completion fetched) {
            for (long wait = Progress.START; !rail.tryFetchAdd(segment, start + offset, value, fetched); ) {
                wait = progress.idle(wait, this);
            }
        }

        private void begin(String op, long offset, long value) {
            if (tracing) {
                log.log(
                        Log.TRACE,
                        "to the adapter of PE " + pe + ": [op " + op + " segment " + segment + " offset "
                                + (start + offset) + "] 0x" + Long.toHexString(value));
            }
            lane.enter();
        }

        @Override
        public String toString() {
            return "room for an atomic on the rail to PE " + pe;
        }

        private static long apply(AtomicOp op, long old, long value) {
            return switch (op) {
                case ADD -> old + value;
                case AND -> old & value;
                case OR -> old | value;
                case XOR -> old ^ value;
                case SWAP -> value;
            };
        }
    }
}
