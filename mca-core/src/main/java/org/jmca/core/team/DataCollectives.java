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
import org.jmca.spi.job.LocalBuffer;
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

    /** A span that this member does not use is empty. The reduction is null for a collective that only copies. */
    public void run(
            CallKind kind,
            LocalBuffer destination,
            LocalBuffer source,
            ElementType type,
            @Nullable Reduction reduction,
            int root) {
        long block = blockOf(kind, destination, source);
        boolean isLong = block > pieceLength(kind, type, reduction);
        long signature = signature(kind, type, reduction, root);
        if (needsStaging(destination, source, reduction) || (isLong && keepsPartials(kind))) {
            runAll(staged(operation(kind), kind, destination, source, type, reduction, root));
        } else if (isLong && anyNeedsPieces(signature, block)) {
            runAll(staged(operation(kind), kind, destination, source, type, reduction, root)
                    .inPieces());
        } else {
            exchange.run(
                    signature, block, bind(operation(kind), destination.memory(), source.memory(), reduction, root));
        }
    }

    /** The same as {@link #run}, for the async queue. */
    public Exchanges later(
            CallKind kind,
            LocalBuffer destination,
            LocalBuffer source,
            ElementType type,
            @Nullable Reduction reduction,
            int root) {
        return staged(create(kind), kind, destination, source, type, reduction, root);
    }

    /** The same as {@link #sync}, for the async queue. */
    public Exchanges syncLater() {
        return () -> {
            exchange.begin(CallKind.SYNC.signature(), 0, Operation.OVERLAY);
            return null;
        };
    }

    public void broadcast(MemorySegment data, ElementType type, int root) {
        boolean isRoot = exchange.rank == root;
        LocalBuffer elements = LocalBuffer.of(data, type.width());
        run(
                CallKind.BROADCAST,
                isRoot ? LocalBuffer.EMPTY : elements,
                isRoot ? elements : LocalBuffer.EMPTY,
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

    private void runAll(StagedCall call) {
        try {
            do {
                exchange.await(call.begin());
            } while (call.proceed());
        } finally {
            call.release();
        }
    }

    private boolean anyNeedsPieces(long signature, long block) {
        StagedCall.beginVote(exchange, signature, block, false);
        exchange.run();
        return exchange.envelope.word() != 0;
    }

    private StagedCall staged(
            Operation operation,
            CallKind kind,
            LocalBuffer to,
            LocalBuffer from,
            ElementType type,
            @Nullable Reduction reduction,
            int root) {
        long signature = signature(kind, type, reduction, root);
        var shape = new StagedCall.Shape(
                signature, blockOf(kind, to, from), pieceLength(kind, type, reduction), widens(reduction));
        boolean needsPieces = needsStaging(to, from, reduction) || keepsPartials(kind);
        return new StagedCall(
                exchange,
                shape,
                operation,
                to,
                from,
                reduction == null ? Operation.OVERLAY : reduction,
                root,
                needsPieces);
    }

    private boolean needsStaging(LocalBuffer destination, LocalBuffer source, @Nullable Reduction reduction) {
        return destination.hasGaps() || source.hasGaps() || widens(reduction);
    }

    private boolean widens(@Nullable Reduction reduction) {
        return reduction != null && reduction.type() == ElementType.SHORT && !exchange.services.reducesShorts();
    }

    /** Whether a leader that is not the root has to keep partial results, for which it has only a buffer. */
    private boolean keepsPartials(CallKind kind) {
        return kind == CallKind.REDUCE
                && exchange.size > 1
                && !exchange.levels().isFlat();
    }

    /** The elements of each member's block, on which all must agree. */
    private long blockOf(CallKind kind, LocalBuffer destination, LocalBuffer source) {
        return switch (kind) {
            case ALL_TO_ALL -> source.length() / exchange.size;
            case SCATTER, REDUCE_SCATTER -> destination.length();
            case BROADCAST -> Math.max(source.length(), destination.length());
            default -> source.length();
        };
    }

    private long pieceLength(CallKind kind, ElementType type, @Nullable Reduction reduction) {
        int blocks = switch (kind) {
            case GATHER, SCATTER, ALL_GATHER, ALL_TO_ALL, REDUCE_SCATTER -> exchange.size;
            default -> 1;
        };
        return StagedCall.pieceLength(blocks, widens(reduction) ? Integer.BYTES : type.width());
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
