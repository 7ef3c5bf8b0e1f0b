package org.jmca.core.team;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Function;
import org.jmca.core.collective.Operation;
import org.jmca.core.collective.UnevenBlocks;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;

/** One team's collectives on blocks of any lengths. The members first tell each other the counts, in elements. */
public final class UnevenCollectives {
    private static final Reduction LEAST = new Reduction(ElementType.LONG, Operator.MIN);
    private static final long ALL_FIT = Long.MAX_VALUE;

    /** JVMs refuse arrays within a few elements of the greatest int. */
    private static final long LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final Exchange exchange;
    private final DataCollectives data;
    private final Reductions reductions;
    private final int size;

    /** A new array, and how many of its elements came from each rank. */
    @SuppressWarnings("ArrayRecordComponent") // It only passes them on to the API.
    public record Result(MemorySegment array, long[] counts) {}

    UnevenCollectives(Exchange exchange, DataCollectives data, Reductions reductions) {
        this.exchange = exchange;
        this.data = data;
        this.reductions = reductions;
        this.size = exchange.size;
    }

    public long[] concat(MemorySegment destination, MemorySegment source, ElementType type) {
        long signature = CallKind.CONCAT.signature(type, 0);
        int width = type.width();
        long[] pairs = data.allGather(signature, 0, source.byteSize() / width, destination.byteSize() / width);
        long[] counts = new long[size];
        Arrays.setAll(counts, member -> pairs[2 * member]);
        long total = sum(counts);
        for (int member = 0; member < size; member++) {
            if (pairs[2 * member + 1] < total) {
                throw tooShort("concat", member, pairs[2 * member + 1], total);
            }
        }
        allGather(signature, destination.asSlice(0, total * width), source, type, counts);
        return counts;
    }

    public Result concat(MemorySegment source, ElementType type) {
        long signature = CallKind.CONCAT_NEW.signature(type, 0);
        long[] counts = data.allGather(signature, 0, source.byteSize() / type.width());
        MemorySegment array = allocate(type, sum(counts));
        allGather(signature, array, source, type, counts);
        return new Result(array, counts);
    }

    public Result concat(MemorySegment source, ElementType type, int root) {
        long signature = CallKind.CONCAT_AT_ROOT.signature(type, root);
        long[] count = {source.byteSize() / type.width()};
        long[] received = data.words(CallKind.GATHER, signature, 0, exchange.rank == root ? size : 0, count, root);
        return intoNewArray(signature, source, type, only(root, count[0]), Arrays.copyOf(received, size));
    }

    public long[] allToAll(MemorySegment destination, MemorySegment source, ElementType type, long[] counts) {
        long signature = CallKind.ALL_TO_ALL_UNEVEN.signature(type, 0);
        long[] received = data.words(CallKind.ALL_TO_ALL, signature, 0, size, counts, 0);
        long total = sum(received);
        long capacity = destination.byteSize() / type.width();
        long firstShort = reductions.allReduce(signature, 0, capacity < total ? exchange.rank : ALL_FIT, LEAST);
        if (firstShort != ALL_FIT) {
            long[] pairs = data.allGather(signature, 0, capacity, total);
            int member = (int) firstShort;
            throw tooShort("allToAll", member, pairs[2 * member], pairs[2 * member + 1]);
        }
        allToAll(signature, destination.asSlice(0, total * type.width()), source, type, counts, received);
        return received;
    }

    public Result allToAll(MemorySegment source, ElementType type, long[] counts) {
        long signature = CallKind.ALL_TO_ALL_NEW.signature(type, 0);
        return intoNewArray(
                signature, source, type, counts, data.words(CallKind.ALL_TO_ALL, signature, 0, size, counts, 0));
    }

    /** Off the root, the source and the counts are empty. */
    public Result scatter(MemorySegment source, ElementType type, long[] counts, int root) {
        long signature = CallKind.SCATTER_BLOCKS.signature(type, root);
        long count = data.words(CallKind.SCATTER, signature, 0, 1, counts, root)[0];
        return intoNewArray(signature, source, type, Arrays.copyOf(counts, size), only(root, count));
    }

    private Result intoNewArray(long signature, MemorySegment source, ElementType type, long[] sent, long[] received) {
        MemorySegment array = allocate(type, sum(received));
        allToAll(signature, array, source, type, sent, received);
        return new Result(array, received);
    }

    /** A member that cannot have its array says so in the exchange that the others send their data with. */
    private MemorySegment allocate(ElementType type, long length) {
        try {
            if (length <= LONGEST_ARRAY) {
                return type.newArray((int) length);
            }
        } catch (OutOfMemoryError full) {
            // All members are told below.
        }
        data.sync(CallKind.NO_ROOM.signature(type, 0), length);
        throw exchange.noRoom(exchange.envelope.call());
    }

    private void allGather(long signature, MemorySegment to, MemorySegment from, ElementType type, long[] counts) {
        move(signature, to, from, all -> all.allGather(to, from, inBytes(counts, type)));
    }

    private void allToAll(
            long signature, MemorySegment to, MemorySegment source, ElementType type, long[] sent, long[] received) {
        MemorySegment from = source.asSlice(0, sum(sent) * type.width());
        move(signature, to, from, all -> all.allToAll(to, from, inBytes(sent, type), inBytes(received, type)));
    }

    private void move(long signature, MemorySegment to, MemorySegment from, Function<Group, Step> step) {
        exchange.run(signature, 0, new UnevenBlocks(exchange.workspace, step).bind(to, from, Operation.OVERLAY, 0));
    }

    private RuntimeException tooShort(String call, int member, long capacity, long needed) {
        return exchange.services
                .job()
                .error(call + " on " + exchange.teamName() + ": PE " + exchange.pes.get(member) + " would receive "
                        + needed + " elements, but its destination holds " + capacity + "; pass a longer one");
    }

    /** Counts that are 0 for all members but one. */
    private long[] only(int member, long count) {
        long[] counts = new long[size];
        counts[member] = count;
        return counts;
    }

    private static long[] inBytes(long[] counts, ElementType type) {
        long[] sizes = new long[counts.length];
        Arrays.setAll(sizes, member -> counts[member] * type.width());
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
