package org.jmca.bcol.iboffload.engine;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;
import org.jmca.bcol.iboffload.algorithm.Algorithm;
import org.jmca.bcol.iboffload.algorithm.AllGathers;
import org.jmca.bcol.iboffload.algorithm.AllReductions;
import org.jmca.bcol.iboffload.algorithm.AllToAll;
import org.jmca.bcol.iboffload.algorithm.Broadcasts;
import org.jmca.bcol.iboffload.algorithm.Exchanges;
import org.jmca.bcol.iboffload.algorithm.Gathers;
import org.jmca.bcol.iboffload.algorithm.ReduceScatters;
import org.jmca.bcol.iboffload.algorithm.Reductions;
import org.jmca.bcol.iboffload.algorithm.Scans;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jspecify.annotations.Nullable;

/**
 * Turns each of a group's steps into a request. Exchanges and data steps have one each, and use different queues, so a
 * data step can run beside the exchange that opens its collective.
 *
 * <p>Such a step is <em>tentative</em> until the exchange ends. It sends and takes eager messages that carry the digest
 * of its call, and announces its rendezvous receives. After a mismatch every member drops what was sent for it,
 * and undoes what it has written.
 */
final class OffloadGroup implements Group, Request.Owner {
    final Request envelopes;
    final Request data;

    private final Request[] requests;
    private final Engine engine;
    private final GroupQueues queues;
    private final Exchanges exchanges;
    private final Broadcasts broadcasts;
    private final Reductions reductions;
    private final AllReductions allReductions;
    private final ReduceScatters reduceScatters;
    private final Scans scans;
    private final Gathers gathers;
    private final AllGathers allGathers;
    private final AllToAll allToAll;
    private final Step both = this::advanceBoth;

    /** The number of the last step. An exchange takes two: its own, and that of any data step beside it. */
    private long step;

    /** Messages of steps before this one are left over from a mismatch. */
    private long firstLiveStep;

    /** Set while an exchange starts the data step that runs beside it. */
    private boolean besideExchange;

    private boolean abandoned;

    OffloadGroup(Engine engine, GroupQueues queues, int[] pes, int me) {
        this.engine = engine;
        this.queues = queues;
        envelopes = new Request(engine, queues, pes, me, this);
        data = new Request(engine, queues, pes, me, this);
        requests = new Request[] {envelopes, data};
        exchanges = new Exchanges(envelopes.plan);
        broadcasts = new Broadcasts(data.plan);
        reductions = new Reductions(data.plan);
        allReductions = new AllReductions(data.plan);
        reduceScatters = new ReduceScatters(data.plan);
        scans = new Scans(data.plan);
        gathers = new Gathers(data.plan);
        allGathers = new AllGathers(data.plan);
        allToAll = new AllToAll(data.plan);
    }

    @Override
    public Step exchange(Envelope envelope) {
        synchronized (engine) {
            exchanges.exchange();
            step += 2;
            return start(step - 1, envelope);
        }
    }

    @Override
    public Step exchange(Envelope envelope, Supplier<Step> dataStep) {
        synchronized (engine) {
            long label = envelope.digest();
            exchange(envelope);
            if (envelopes.isDone() && envelope.mismatch() != null) {
                return envelopes;
            }
            data.runner.tentative = !envelopes.isDone();
            data.runner.label = label;
            besideExchange = true;
            Step started = dataStep.get();
            besideExchange = false;
            return started.equals(data)
                    ? both
                    : envelopes.then(() -> envelope.mismatch() == null ? started : Step.NOTHING);
        }
    }

    @Override
    public Step fanIn(Envelope envelope) {
        synchronized (engine) {
            exchanges.fanIn();
            return start(++step, envelope);
        }
    }

    @Override
    public Step fanOut(Envelope envelope) {
        synchronized (engine) {
            exchanges.fanOut();
            return start(++step, envelope);
        }
    }

    @Override
    public Step broadcast(MemorySegment memory, int root) {
        synchronized (engine) {
            return start(broadcasts.start(memory, root), null);
        }
    }

    @Override
    public Step reduce(MemorySegment destination, MemorySegment source, Reduction reduction, int root) {
        synchronized (engine) {
            return start(reductions.start(destination, source, root), reduction);
        }
    }

    @Override
    public Step allReduce(MemorySegment destination, MemorySegment source, Reduction reduction) {
        synchronized (engine) {
            return start(allReductions.start(destination, source), reduction);
        }
    }

    @Override
    public Step reduceScatter(MemorySegment destination, MemorySegment source, Reduction reduction, int index) {
        synchronized (engine) {
            return start(reduceScatters.start(destination, source), reduction);
        }
    }

    @Override
    public Step scan(MemorySegment destination, MemorySegment source, Reduction reduction, boolean inclusive) {
        synchronized (engine) {
            return start(scans.start(destination, source, inclusive), reduction);
        }
    }

    @Override
    public Step gather(MemorySegment destination, MemorySegment source, int root) {
        synchronized (engine) {
            return start(gathers.gather(destination, source, root), null);
        }
    }

    @Override
    public Step scatter(MemorySegment destination, MemorySegment source, int root) {
        synchronized (engine) {
            return start(gathers.scatter(destination, source, root), null);
        }
    }

    @Override
    public Step allGather(MemorySegment destination, MemorySegment source, long[] sizes) {
        synchronized (engine) {
            return start(allGathers.start(destination, source, sizes), null);
        }
    }

    @Override
    public Step allToAll(MemorySegment destination, MemorySegment source, long[] sendSizes, long[] receiveSizes) {
        synchronized (engine) {
            return start(allToAll.start(destination, source, sendSizes, receiveSizes, false), AllToAll.LONGEST);
        }
    }

    @Override
    public Step evenAllToAll(MemorySegment destination, MemorySegment source, long[] sizes) {
        synchronized (engine) {
            return start(allToAll.start(destination, source, sizes, sizes, true), null);
        }
    }

    @Override
    public void abandon() {
        synchronized (engine) {
            abandoned = true;
            envelopes.cancel();
            data.cancel();
        }
    }

    @Override
    public void close() {
        engine.leave(queues);
    }

    boolean isAbandoned() {
        return abandoned;
    }

    /** Whether a step was left half way, so that credits and fragments may be out. */
    boolean isCutShort() {
        return abandoned || !envelopes.isDone() || !data.isDone();
    }

    /** Whether members have made different calls, so that what they sent for them may still be on its way. */
    boolean hasMismatched() {
        return firstLiveStep > 0;
    }

    boolean isStale(long messageStep) {
        return messageStep < firstLiveStep;
    }

    @Override
    public void run() {
        for (Request request : requests) {
            request.run();
        }
    }

    private Step.State advanceBoth() {
        Step.State exchange = envelopes.advance();
        return data.advance() == Step.State.DONE ? exchange : Step.State.WAITING;
    }

    /** Settles the fate of a tentative step, and of what other members have sent for theirs. */
    @Override
    public void ended(Request request) {
        if (request.equals(data)) {
            return;
        }
        data.runner.tentative = false;
        if (requireNonNull(envelopes.runner.envelope).mismatch() != null) {
            data.runner.undoLog.undo();
            data.cancel();
            firstLiveStep = step + 1;
            queues.dropEarlyBefore(firstLiveStep);
        } else {
            data.runner.undoLog.clear();
        }
    }

    private Step start(long number, Envelope envelope) {
        envelopes.runner.envelope = envelope;
        return envelopes.start(number, null);
    }

    private Step start(Algorithm algorithm, @Nullable Reduction reduction) {
        data.runner.reduction = reduction;
        if (besideExchange) {
            besideExchange = false;
            return data.start(step, algorithm);
        }
        data.runner.label = 0;
        return data.start(++step, algorithm);
    }
}
