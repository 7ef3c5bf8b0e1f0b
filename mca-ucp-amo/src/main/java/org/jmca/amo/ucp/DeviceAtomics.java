package org.jmca.amo.ucp;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.amo.ucp.Requests.Request;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Region;

/** 64-bit atomics by the target's adapter, which has fetch-add and compare-swap. The rest are compare-swap loops. */
final class DeviceAtomics {
    private static final String REMEDY =
            ". Set amo_ucp_mode=cpu, or give all PEs one RDMA fabric with atomics; `mca info btl` shows what is usable.";

    private final Network network;
    private final Ordering ordering;
    private final Progress progress;
    private final Requests requests;
    private final Log log;
    private final boolean tracing;
    private final Map<Integer, Peer> peers = new ConcurrentHashMap<>();

    DeviceAtomics(Context context, Requests requests) {
        this.network = context.get(Network.class);
        this.ordering = context.get(Ordering.class);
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

    AtomicRoute route(int pe, Region region) {
        return new DeviceRoute(peers.computeIfAbsent(pe, Peer::new), region.segment(), region.offset());
    }

    /** The way to one target's adapter. */
    private final class Peer {
        private final int pe;
        private final Rail rail;
        private final Lane lane;

        Peer(int pe) {
            this.pe = pe;
            this.rail = network.rails(pe).getFirst();
            // A path of its own: on a rail, a put may overtake an atomic.
            this.lane = ordering.lane(pe, this, this::flush);
        }

        void postAdd(int segment, long offset, long value) {
            trace("add", segment, offset, value);
            lane.enter();
            for (long wait = Progress.START; !rail.tryFetchAdd(segment, offset, value, null); ) {
                wait = progress.idle(wait, this);
            }
            lane.issued();
        }

        long fetchAdd(int segment, long offset, long value) {
            trace("fadd", segment, offset, value);
            lane.enter();
            Request request = requests.start(pe);
            for (long wait = Progress.START; !rail.tryFetchAdd(segment, offset, value, request); ) {
                wait = progress.idle(wait, this);
            }
            return request.finish();
        }

        long compareSwap(int segment, long offset, long expected, long value) {
            trace("cswap", segment, offset, value);
            lane.enter();
            Request request = requests.start(pe);
            for (long wait = Progress.START; !rail.tryCompareSwap(segment, offset, expected, value, request); ) {
                wait = progress.idle(wait, this);
            }
            return request.finish();
        }

        private void trace(String op, int segment, long offset, long value) {
            if (tracing) {
                log.log(
                        Log.TRACE,
                        "to the adapter of PE " + pe + ": [op " + op + " segment " + segment + " offset " + offset
                                + "] 0x" + Long.toHexString(value));
            }
        }

        private void flush(long ticket) {
            Completion done = _ -> lane.completed(ticket);
            for (long wait = Progress.START; !rail.tryFlush(done); ) {
                wait = progress.idle(wait, this);
            }
        }

        @Override
        public String toString() {
            return "room for an atomic on the rail to PE " + pe;
        }
    }

    private record DeviceRoute(Peer peer, int segment, long start) implements AtomicRoute {
        @Override
        public void post(AtomicOp op, long offset, long value) {
            if (op == AtomicOp.ADD) {
                peer.postAdd(segment, start + offset, value);
            } else {
                fetch(op, offset, value);
            }
        }

        @Override
        public long fetch(AtomicOp op, long offset, long value) {
            if (op == AtomicOp.ADD) {
                return peer.fetchAdd(segment, start + offset, value);
            }
            // A wrong guess costs what a read would, and returns the value as well.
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
            return peer.fetchAdd(segment, start + offset, 0);
        }

        @Override
        public long compareAndExchange(long offset, long expected, long value) {
            return peer.compareSwap(segment, start + offset, expected, value);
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
