package org.jmca.bcol.sm;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jmca.bcol.sm.ReduceStep.Results;
import org.jmca.component.Log;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Reducer;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;

/** Maps each step of a group onto one of four that are used again and again. */
final class SmGroup implements Group {
    private final Board board;
    private final long id;
    private final Log log;
    private final boolean tracing;
    private final EnvelopeStep envelopes;
    private final CopyStep copies;
    private final ShortReduceStep shortReductions;
    private final ReduceStep reductions;

    SmGroup(Board board, long id, Log log) {
        this.board = board;
        this.id = id;
        this.log = log;
        this.tracing = log.enabled(Log.TRACE);
        this.envelopes = new EnvelopeStep(board);
        this.copies = new CopyStep(board, envelopes);
        Reducer reducer = new Reducer();
        this.shortReductions = new ShortReduceStep(board, envelopes, reducer);
        this.reductions = new ReduceStep(board, envelopes, reducer);
    }

    @Override
    public Step exchange(Envelope envelope) {
        trace("exchange");
        return envelopes.exchange(envelope);
    }

    /** No step of this group does anything before it is advanced, so one can be started and then dropped. */
    @Override
    public Step exchange(Envelope envelope, Supplier<Step> data) {
        trace("exchange");
        Step step = data.get();
        return step instanceof DataStep own ? own.openWith(envelope) : Group.super.exchange(envelope, () -> step);
    }

    @Override
    public Step fanIn(Envelope envelope) {
        trace("fanIn");
        return envelopes.fanIn(envelope);
    }

    @Override
    public Step fanOut(Envelope envelope) {
        trace("fanOut");
        return envelopes.fanOut(envelope);
    }

    @Override
    public Step broadcast(MemorySegment data, int root) {
        trace("broadcast");
        copies.prepareBroadcast(data, root);
        return copies;
    }

    @Override
    public Step reduce(MemorySegment destination, MemorySegment source, Reduction reduction, int root) {
        trace("reduce");
        return combine(board.me == root ? destination : MemorySegment.NULL, source, reduction, Results.TOTAL);
    }

    @Override
    public Step allReduce(MemorySegment destination, MemorySegment source, Reduction reduction) {
        trace("allReduce");
        return combine(destination, source, reduction, Results.TOTAL);
    }

    @Override
    public Step reduceScatter(MemorySegment destination, MemorySegment source, Reduction reduction, int index) {
        trace("reduceScatter");
        return combine(destination, source, reduction, Results.OWN_SHARE);
    }

    @Override
    public Step scan(MemorySegment destination, MemorySegment source, Reduction reduction, boolean inclusive) {
        trace("scan");
        MemorySegment wanted = inclusive || board.me > 0 ? destination : MemorySegment.NULL;
        return combine(wanted, source, reduction, inclusive ? Results.UP_TO_OWN : Results.BEFORE_OWN);
    }

    @Override
    public Step gather(MemorySegment destination, MemorySegment source, int root) {
        trace("gather");
        copies.prepare(destination, source, false);
        Arrays.fill(copies.receiveSizes, board.me == root ? source.byteSize() : 0);
        copies.noBlockExceeds(source.byteSize());
        return copies;
    }

    @Override
    public Step scatter(MemorySegment destination, MemorySegment source, int root) {
        trace("scatter");
        copies.prepare(destination, source, true);
        Arrays.fill(copies.sendSizes, board.me == root ? destination.byteSize() : 0);
        copies.receiveSizes[root] = destination.byteSize();
        copies.noBlockExceeds(destination.byteSize());
        return copies;
    }

    @Override
    public Step allGather(MemorySegment destination, MemorySegment source, long[] sizes) {
        trace("allGather");
        copies.prepare(destination, source, false);
        long longest = 0;
        for (int member = 0; member < board.size; member++) {
            copies.receiveSizes[member] = sizes[member];
            longest = Math.max(longest, sizes[member]);
        }
        copies.noBlockExceeds(longest);
        return copies;
    }

    @Override
    public Step allToAll(MemorySegment destination, MemorySegment source, long[] sendSizes, long[] receiveSizes) {
        trace("allToAll");
        copies.prepare(destination, source, true);
        System.arraycopy(sendSizes, 0, copies.sendSizes, 0, board.size);
        System.arraycopy(receiveSizes, 0, copies.receiveSizes, 0, board.size);
        return copies;
    }

    @Override
    public Step evenAllToAll(MemorySegment destination, MemorySegment source, long[] sizes) {
        Step step = allToAll(destination, source, sizes, sizes);
        copies.noBlockExceeds(sizes[0]);
        return step;
    }

    @Override
    public void abandon() {
        board.abandon();
    }

    @Override
    public void close() {
        board.close();
    }

    private Step combine(MemorySegment to, MemorySegment from, Reduction reduction, Results results) {
        if (!shortReductions.suits(from)) {
            return reductions.start(to, from, reduction, results);
        }
        return switch (results) {
            case TOTAL -> shortReductions.start(to, from, reduction, board.size, 0);
            case OWN_SHARE -> shortReductions.start(to, from, reduction, board.size, board.me * to.byteSize());
            case UP_TO_OWN -> shortReductions.start(to, from, reduction, board.me + 1, 0);
            case BEFORE_OWN -> shortReductions.start(to, from, reduction, board.me, 0);
        };
    }

    private void trace(String step) {
        if (tracing) {
            log.log(Log.TRACE, "group " + id + " starts " + step);
        }
    }
}
