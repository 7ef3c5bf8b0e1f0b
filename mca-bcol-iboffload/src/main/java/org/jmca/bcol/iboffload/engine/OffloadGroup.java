package org.jmca.bcol.iboffload.engine;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.algorithm.Algorithm;
import org.jmca.bcol.iboffload.algorithm.AllReductions;
import org.jmca.bcol.iboffload.algorithm.AllToAll;
import org.jmca.bcol.iboffload.algorithm.BlockLayout;
import org.jmca.bcol.iboffload.algorithm.Broadcasts;
import org.jmca.bcol.iboffload.algorithm.Exchanges;
import org.jmca.bcol.iboffload.algorithm.Gathers;
import org.jmca.bcol.iboffload.algorithm.Plan;
import org.jmca.bcol.iboffload.algorithm.Reductions;
import org.jmca.bcol.iboffload.algorithm.Scans;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jspecify.annotations.Nullable;

/** Turns each of a group's steps into a request. */
final class OffloadGroup implements Group {
    private final Engine engine;
    private final GroupQueues links;
    private final Request request;
    private final Plan plan;
    private final Exchanges exchanges;

    OffloadGroup(Engine engine, GroupQueues links, Request request) {
        this.engine = engine;
        this.links = links;
        this.request = request;
        plan = request.plan;
        exchanges = new Exchanges(plan);
    }

    @Override
    public Step exchange(Envelope envelope) {
        synchronized (engine) {
            exchanges.exchange();
            return start(envelope);
        }
    }

    @Override
    public Step fanIn(Envelope envelope) {
        synchronized (engine) {
            exchanges.fanIn();
            return start(envelope);
        }
    }

    @Override
    public Step fanOut(Envelope envelope) {
        synchronized (engine) {
            exchanges.fanOut();
            return start(envelope);
        }
    }

    @Override
    public Step broadcast(MemorySegment data, int root) {
        synchronized (engine) {
            return start(Broadcasts.choose(plan, data, root), null);
        }
    }

    @Override
    public Step reduce(MemorySegment destination, MemorySegment source, Reduction reduction, int root) {
        synchronized (engine) {
            return start(Reductions.choose(plan, destination, source, root), reduction);
        }
    }

    @Override
    public Step allReduce(MemorySegment destination, MemorySegment source, Reduction reduction) {
        synchronized (engine) {
            return start(AllReductions.choose(plan, destination, source), reduction);
        }
    }

    @Override
    public Step scan(MemorySegment destination, MemorySegment source, Reduction reduction, boolean inclusive) {
        synchronized (engine) {
            return start(Scans.choose(plan, destination, source, inclusive), reduction);
        }
    }

    @Override
    public Step gather(MemorySegment destination, MemorySegment source, int root) {
        synchronized (engine) {
            return start(Gathers.gather(plan, destination, source, root), null);
        }
    }

    @Override
    public Step scatter(MemorySegment destination, MemorySegment source, int root) {
        synchronized (engine) {
            return start(Gathers.scatter(plan, destination, source, root), null);
        }
    }

    @Override
    public Step allGather(MemorySegment destination, MemorySegment source, long[] sizes) {
        synchronized (engine) {
            return start(Gathers.allGather(plan, destination, source, sizes), null);
        }
    }

    @Override
    public Step allToAll(MemorySegment destination, MemorySegment source, long[] sendSizes, long[] receiveSizes) {
        synchronized (engine) {
            BlockLayout incoming = BlockLayout.packed(destination, receiveSizes);
            return start(new AllToAll(plan, incoming, BlockLayout.packed(source, sendSizes)), AllToAll.LONGEST);
        }
    }

    @Override
    public void close() {
        engine.leave(links);
    }

    private Step start(Envelope envelope) {
        request.runner.exchanging = true;
        request.runner.envelope = envelope;
        return request.start(null);
    }

    private Step start(Algorithm algorithm, @Nullable Reduction reduction) {
        request.runner.exchanging = false;
        request.runner.reduction = reduction;
        return request.start(algorithm);
    }
}
