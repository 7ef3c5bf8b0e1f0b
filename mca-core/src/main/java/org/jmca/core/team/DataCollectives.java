package org.jmca.core.team;

import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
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
            runAll(staged(kind, destination, source, type, reduction, root));
        } else if (isLong && anyNeedsPieces(signature, block)) {
            runAll(staged(kind, destination, source, type, reduction, root).inPieces());
        } else {
            exchange.run(
                    signature, block, operation(kind).bind(destination.memory(), source.memory(), reduction, root));
        }
    }

    /** What {@link #run} does, as a series of exchanges for the async queue, or for data that must be packed. */
    public StagedCall staged(
            CallKind kind,
            LocalBuffer to,
            LocalBuffer from,
            ElementType type,
            @Nullable Reduction reduction,
            int root) {
        long signature = signature(kind, type, reduction, root);
        long pieceLength = pieceLength(kind, type, reduction);
        var shape = new StagedCall.Shape(signature, blockOf(kind, to, from), pieceLength, root, widens(reduction));
        boolean needsPieces = needsStaging(to, from, reduction) || keepsPartials(kind);
        return new StagedCall(exchange, shape, create(kind), to, from, reduction, needsPieces);
    }

    /** The same as {@link #sync}, for the async queue. */
    public Exchanges syncLater() {
        return () -> {
            exchange.begin(CallKind.SYNC.signature(), 0, Operation.OVERLAY);
            return null;
        };
    }

    void broadcast(MemorySegment bytes, int root) {
        LocalBuffer all = LocalBuffer.of(bytes, Byte.BYTES);
        LocalBuffer none = LocalBuffer.EMPTY;
        boolean isRoot = exchange.rank == root;
        run(CallKind.BROADCAST, isRoot ? none : all, isRoot ? all : none, ElementType.BYTE, null, root);
    }

    /** Returns one member's reason for refusing a call. All members have heard its length, in bytes of UTF-8. */
    public String shareReason(byte[] own, int length, int member) {
        byte[] reason = exchange.rank == member ? own : new byte[length];
        broadcast(MemorySegment.ofArray(reason), member);
        return new String(reason, StandardCharsets.UTF_8);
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
                operation(kind).bind(MemorySegment.ofArray(destination), MemorySegment.ofArray(source), null, root));
        return destination;
    }

    private void runAll(StagedCall call) {
        try {
            do {
                exchange.await(call.begin(), null);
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

    private static long signature(CallKind kind, ElementType type, @Nullable Reduction reduction, int root) {
        return reduction == null ? kind.signature(type, root) : kind.signature(reduction, root);
    }
}
