package org.jmca.core.team;

import java.util.Arrays;
import org.jmca.core.collective.Operation;
import org.jmca.core.collective.StagedBlocks;
import org.jmca.core.collective.Workspace;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.job.LocalBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A collective whose data may have to be packed, in bounded memory. It is a series of exchanges.
 *
 * <p>A member packs a span with gaps by itself if all of the call's data fits a buffer. In a longer call the members
 * first vote, since they may pass different kinds of span, and if any needs to, all go piece by piece.
 */
public final class StagedCall implements Exchanges {
    private final Exchange exchange;
    private final Shape shape;
    private final Operation operation;
    private final @Nullable Reduction reduction;
    private final boolean needsPieces;
    private final StagedBlocks destination;
    private final StagedBlocks source;

    private boolean voting;
    private long pieceLength = Long.MAX_VALUE;
    private long done;

    /**
     * What all members of a matching call know of it.
     *
     * @param block the elements of each member's block
     * @param pieceLength how many of those fit a buffer, in the longest span of any member
     * @param widens whether shorts are combined as ints
     */
    record Shape(long signature, long block, long pieceLength, int root, boolean widens) {}

    /** With {@code needsPieces}, this member cannot do a long call all at once. */
    StagedCall(
            Exchange exchange,
            Shape shape,
            Operation operation,
            LocalBuffer to,
            LocalBuffer from,
            @Nullable Reduction reduction,
            boolean needsPieces) {
        this.exchange = exchange;
        this.shape = shape;
        this.operation = operation;
        this.needsPieces = needsPieces;
        Operator widenedFor = shape.widens && reduction != null ? reduction.operator() : null;
        this.reduction = widenedFor == null ? reduction : new Reduction(ElementType.INT, widenedFor);
        this.destination = StagedBlocks.destination(exchange.workspace, to, blocksOf(to), widenedFor);
        this.source = StagedBlocks.source(exchange.workspace, from, blocksOf(from), widenedFor);
        this.voting = shape.block > shape.pieceLength;
    }

    /** How many elements of each of that many blocks fit a buffer. */
    static long pieceLength(int blocks, int width) {
        return Math.max(1, Workspace.MAX_BUFFER / ((long) blocks * width));
    }

    /** Begins the exchange in which members of a long call vote. After it, the envelope's word is 0 if none needs pieces. */
    static void beginVote(Exchange exchange, long signature, long block, boolean needsPieces) {
        exchange.begin(signature, block, Operation.OVERLAY);
        exchange.envelope.carryWord(needsPieces ? 1 : 0);
    }

    /** Goes on from a vote that the caller has held, and that has asked for pieces. */
    StagedCall inPieces() {
        voting = false;
        pieceLength = shape.pieceLength;
        return this;
    }

    @Override
    public @Nullable Operation begin() {
        if (voting) {
            beginVote(exchange, shape.signature, shape.block, needsPieces);
            return null;
        }
        destination.select(done, pieceLength);
        source.select(done, pieceLength);
        source.pack();
        operation.bind(destination.piece(), source.piece(), reduction, shape.root);
        exchange.begin(shape.signature, shape.block, operation);
        return operation;
    }

    @Override
    public boolean proceed() {
        if (voting) {
            voting = false;
            pieceLength = exchange.envelope.word() == 0 ? Long.MAX_VALUE : shape.pieceLength;
            return true;
        }
        operation.release();
        destination.unpack();
        done += Math.min(pieceLength, shape.block - done);
        return done < shape.block;
    }

    @Override
    public void release() {
        operation.release();
    }

    private long[] blocksOf(LocalBuffer span) {
        long[] counts = new long[span.length() == 0 ? 0 : (int) (span.length() / shape.block)];
        Arrays.fill(counts, shape.block);
        return counts;
    }
}
