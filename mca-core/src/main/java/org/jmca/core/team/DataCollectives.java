package org.jmca.core.team;

import java.lang.foreign.MemorySegment;
import org.jmca.core.collective.AllGather;
import org.jmca.core.collective.AllReduce;
import org.jmca.core.collective.AllToAll;
import org.jmca.core.collective.Broadcast;
import org.jmca.core.collective.Gather;
import org.jmca.core.collective.Operation;
import org.jmca.core.collective.Reduce;
import org.jmca.core.collective.ReduceScatter;
import org.jmca.core.collective.Scan;
import org.jmca.core.collective.Scatter;
import org.jmca.core.collective.Workspace;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Reduction;
import org.jspecify.annotations.Nullable;

/** One team's collectives on spans whose lengths every member knows, with checked arguments. */
public final class DataCollectives {
    private final Exchange exchange;

    /** By kind. Blocking calls reuse them, and so allocate nothing. */
    private final @Nullable Operation[] operations = new Operation[CallKind.values().length];

    DataCollectives(Exchange exchange) {
        this.exchange = exchange;
    }

    /** An exchange and nothing else. */
    public void sync(long signature, long argument) {
        exchange.begin(signature, argument, Operation.OVERLAY);
        exchange.run();
    }

    /** Memory that this member does not use is empty. The reduction is null for a collective that only copies. */
    public void run(
            CallKind kind,
            MemorySegment destination,
            MemorySegment source,
            ElementType type,
            @Nullable Reduction reduction,
            int root) {
        Operation operation = bind(operation(kind), destination, source, reduction, root);
        long signature = signature(kind, type, reduction, root);
        long count = operation.block() / type.width();
        if (kind != CallKind.REDUCE
                || source.byteSize() <= Workspace.MAX_BUFFER
                || exchange.size == 1
                || exchange.levels().isFlat()) {
            exchange.run(signature, count, operation);
            return;
        }
        // A leader that is not the root has to keep partial results, so a long reduction goes in pieces.
        for (long done = 0; done < source.byteSize(); done += Workspace.MAX_BUFFER) {
            long size = Math.min(Workspace.MAX_BUFFER, source.byteSize() - done);
            MemorySegment to = exchange.rank == root ? destination.asSlice(done, size) : destination;
            exchange.run(signature, count, bind(operation, to, source.asSlice(done, size), reduction, root));
        }
    }

    /** The same as {@link #run}, for the async queue. */
    AsyncQueue.Call later(
            CallKind kind,
            MemorySegment destination,
            MemorySegment source,
            ElementType type,
            @Nullable Reduction reduction,
            int root) {
        Operation operation = bind(create(kind), destination, source, reduction, root);
        return new AsyncQueue.Call(signature(kind, type, reduction, root), operation.block() / type.width(), operation);
    }

    public void broadcast(MemorySegment data, ElementType type, int root) {
        boolean isRoot = exchange.rank == root;
        run(
                CallKind.BROADCAST,
                isRoot ? MemorySegment.NULL : data,
                isRoot ? data : MemorySegment.NULL,
                type,
                null,
                root);
    }

    /** Gathers a few words from each member, as part of another collective call. */
    long[] allGather(long signature, long argument, long... words) {
        return words(CallKind.ALL_GATHER, signature, argument, exchange.size * words.length, words, 0);
    }

    /** Runs a collective on words, as part of another collective call, and returns that many. */
    long[] words(CallKind kind, long signature, long argument, int results, long[] source, int root) {
        long[] destination = new long[results];
        exchange.run(
                signature,
                argument,
                bind(operation(kind), MemorySegment.ofArray(destination), MemorySegment.ofArray(source), null, root));
        return destination;
    }

    private Operation operation(CallKind kind) {
        Operation known = operations[kind.ordinal()];
        if (known == null) {
            known = create(kind);
            operations[kind.ordinal()] = known;
        }
        return known;
    }

    private Operation create(CallKind kind) {
        Workspace workspace = exchange.workspace;
        return switch (kind) {
            case ALL_REDUCE -> new AllReduce(workspace);
            case REDUCE -> new Reduce(workspace);
            case REDUCE_SCATTER -> new ReduceScatter(workspace);
            case SCAN -> new Scan(workspace, true);
            case EXCLUSIVE_SCAN -> new Scan(workspace, false);
            case BROADCAST -> new Broadcast(workspace);
            case GATHER -> new Gather(workspace);
            case SCATTER -> new Scatter(workspace);
            case ALL_GATHER -> new AllGather(workspace);
            case ALL_TO_ALL -> new AllToAll(workspace);
            default -> throw new IllegalArgumentException(kind + " is no collective on spans of known lengths");
        };
    }

    private static Operation bind(
            Operation operation, MemorySegment to, MemorySegment from, @Nullable Reduction reduction, int root) {
        return operation.bind(to, from, reduction == null ? Operation.OVERLAY : reduction, root);
    }

    private static long signature(CallKind kind, ElementType type, @Nullable Reduction reduction, int root) {
        return reduction == null ? kind.signature(type, root) : kind.signature(reduction, root);
    }
}
