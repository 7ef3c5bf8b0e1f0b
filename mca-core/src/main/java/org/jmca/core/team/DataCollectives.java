package org.jmca.core.team;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;

/**
 * One team's collectives that only move data, on checked arguments. Where all of the data is small, each member writes
 * its part into a zeroed payload, and the exchange overlays them.
 */
public final class DataCollectives {
    private static final Reduction LEAST = new Reduction(ElementType.LONG, Operator.MIN);
    private static final long ALL_FIT = Long.MAX_VALUE;

    private final Exchange exchange;
    private final Reductions reductions;
    private final Envelope envelope;
    private final int inlineSize;
    private final int size;
    private final int rank;

    DataCollectives(Exchange exchange, Reductions reductions) {
        this.exchange = exchange;
        this.reductions = reductions;
        this.envelope = exchange.envelope;
        this.inlineSize = exchange.services.inlineSize();
        this.size = exchange.size;
        this.rank = exchange.rank;
    }

    /** An exchange and nothing else. */
    public void sync(long signature, long argument) {
        exchange.begin(signature, argument, Exchange.OVERLAY);
        exchange.run();
    }

    public AsyncQueue.Operation syncLater() {
        return new AsyncQueue.Operation(
                () -> exchange.begin(CallKind.SYNC.signature(), 0, Exchange.OVERLAY), () -> Chain.NOTHING);
    }

    public void broadcast(MemorySegment data, ElementType type, int root) {
        openBroadcast(data, type, root);
        exchange.run();
        exchange.finish(broadcastData(data, root));
    }

    public AsyncQueue.Operation broadcastLater(MemorySegment data, ElementType type, int root) {
        return new AsyncQueue.Operation(() -> openBroadcast(data, type, root), () -> broadcastData(data, root));
    }

    public void gather(MemorySegment destination, MemorySegment source, ElementType type, int root) {
        long block = source.byteSize();
        if (exchangeInline(CallKind.GATHER.signature(type, root), block / type.width(), source, block, size, rank)) {
            MemorySegment.copy(envelope.payload(), 0, destination, 0, destination.byteSize());
        } else if (!copyIfAlone(destination, source)) {
            exchange.finish(exchange.levels().whole().gather(destination, source, root));
        }
    }

    public void scatter(MemorySegment destination, MemorySegment source, ElementType type, int root) {
        long block = destination.byteSize();
        if (exchangeInline(CallKind.SCATTER.signature(type, root), block / type.width(), source, block, size, 0)) {
            MemorySegment.copy(envelope.payload(), rank * block, destination, 0, block);
        } else if (!copyIfAlone(destination, source)) {
            exchange.finish(exchange.levels().whole().scatter(destination, source, root));
        }
    }

    public void allGather(MemorySegment destination, MemorySegment source, ElementType type) {
        allGather(CallKind.ALL_GATHER.signature(type, 0), source.byteSize() / type.width(), destination, source);
    }

    /** Gathers a few words from each member, as part of another collective call. */
    long[] allGather(long signature, long argument, long... words) {
        long[] all = new long[size * words.length];
        allGather(signature, argument, MemorySegment.ofArray(all), MemorySegment.ofArray(words));
        return all;
    }

    public long[] concat(MemorySegment destination, MemorySegment source, ElementType type) {
        int width = type.width();
        long[] pairs = allGather(
                CallKind.CONCAT.signature(type, 0), 0, source.byteSize() / width, destination.byteSize() / width);
        long[] counts = new long[size];
        Arrays.setAll(counts, member -> pairs[2 * member]);
        long total = sum(counts);
        for (int member = 0; member < size; member++) {
            if (pairs[2 * member + 1] < total) {
                throw tooShort("concat", member, pairs[2 * member + 1], total);
            }
        }
        MemorySegment used = destination.asSlice(0, total * width);
        if (total > 0 && !copyIfAlone(used, source)) {
            exchange.finish(exchange.levels().whole().allGather(used, source, times(counts, width)));
        }
        return counts;
    }

    public void allToAll(MemorySegment destination, MemorySegment source, ElementType type) {
        allToAll(CallKind.ALL_TO_ALL.signature(type, 0), source.byteSize() / size / type.width(), destination, source);
    }

    public long[] allToAll(MemorySegment destination, MemorySegment source, ElementType type, long[] counts) {
        long signature = CallKind.ALL_TO_ALL_UNEVEN.signature(type, 0);
        int width = type.width();
        long[] received = new long[size];
        allToAll(signature, 0, MemorySegment.ofArray(received), MemorySegment.ofArray(counts));
        long total = sum(received);
        long capacity = destination.byteSize() / width;
        long firstShort = reductions.allReduce(signature, 0, capacity < total ? rank : ALL_FIT, LEAST);
        if (firstShort != ALL_FIT) {
            long[] pairs = allGather(signature, 0, capacity, total);
            int member = (int) firstShort;
            throw tooShort("allToAll", member, pairs[2 * member], pairs[2 * member + 1]);
        }
        MemorySegment to = destination.asSlice(0, total * width);
        MemorySegment from = source.asSlice(0, sum(counts) * width);
        if (!copyIfAlone(to, from)) {
            exchange.finish(exchange.levels().whole().allToAll(to, from, times(counts, width), times(received, width)));
        }
        return received;
    }

    private void openBroadcast(MemorySegment data, ElementType type, int root) {
        exchange.begin(CallKind.BROADCAST.signature(type, root), data.byteSize() / type.width(), Exchange.OVERLAY);
        if (rank == root && data.byteSize() <= inlineSize) {
            envelope.carry((int) data.byteSize());
            envelope.payload().copyFrom(data);
        }
    }

    private Step broadcastData(MemorySegment data, int root) {
        if (data.byteSize() > inlineSize && size > 1) {
            return exchange.levels().broadcast(data, root);
        }
        if (rank != root) {
            MemorySegment.copy(envelope.payload(), 0, data, 0, data.byteSize());
        }
        return Chain.NOTHING;
    }

    private void allGather(long signature, long argument, MemorySegment destination, MemorySegment source) {
        long block = source.byteSize();
        if (exchangeInline(signature, argument, source, block, size, rank)) {
            MemorySegment.copy(envelope.payload(), 0, destination, 0, destination.byteSize());
        } else if (!copyIfAlone(destination, source)) {
            exchange.finish(exchange.levels().whole().allGather(destination, source, each(block)));
        }
    }

    private void allToAll(long signature, long argument, MemorySegment destination, MemorySegment source) {
        long block = source.byteSize() / size;
        if (exchangeInline(signature, argument, source, block, (long) size * size, (long) rank * size)) {
            for (long member = 0; member < size; member++) {
                MemorySegment.copy(
                        envelope.payload(), (member * size + rank) * block, destination, member * block, block);
            }
        } else if (!copyIfAlone(destination, source)) {
            long[] sizes = each(block);
            exchange.finish(exchange.levels().whole().allToAll(destination, source, sizes, sizes));
        }
    }

    /** Runs the exchange, and returns whether that many blocks were small enough to ride in it. */
    private boolean exchangeInline(
            long signature, long argument, MemorySegment mine, long block, long blocks, long firstBlock) {
        boolean inline = block <= inlineSize / blocks;
        exchange.begin(signature, argument, Exchange.OVERLAY);
        if (inline) {
            envelope.carry((int) (block * blocks));
            MemorySegment.copy(mine, 0, envelope.payload(), firstBlock * block, mine.byteSize());
        }
        exchange.run();
        return inline;
    }

    private boolean copyIfAlone(MemorySegment destination, MemorySegment source) {
        if (size == 1) {
            destination.copyFrom(source);
        }
        return size == 1;
    }

    private RuntimeException tooShort(String call, int member, long capacity, long needed) {
        return exchange.services
                .job()
                .error(call + " on " + exchange.teamName() + ": PE " + exchange.pes.get(member) + " would receive "
                        + needed + " elements, but its destination holds " + capacity + "; pass a longer one");
    }

    private long[] each(long value) {
        long[] values = new long[size];
        Arrays.fill(values, value);
        return values;
    }

    private static long[] times(long[] counts, int width) {
        long[] sizes = new long[counts.length];
        Arrays.setAll(sizes, member -> counts[member] * width);
        return sizes;
    }

    private static long sum(long[] counts) {
        long total = 0;
        for (long count : counts) {
            total += count;
        }
        return total;
    }
}
