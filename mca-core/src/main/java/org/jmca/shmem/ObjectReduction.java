package org.jmca.shmem;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.function.BinaryOperator;
import org.jmca.core.message.Communicator;
import org.jmca.core.team.CallKind;
import org.jmca.core.team.Encoded;
import org.jmca.core.team.TeamEngine;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pml.Messages;
import org.jspecify.annotations.Nullable;

/**
 * One member's part of {@link ObjectTeam#allReduce}: a binomial tree to rank 0, which broadcasts the result. A subtree
 * holds consecutive ranks, so the operator always gets the lower ranks on its left. A failure travels up in place of a
 * value, and every message is received all the same, so that none is left for the next call.
 */
final class ObjectReduction<T> {
    private static final int VALUE_TAG = 0;
    private static final int FAILURE_TAG = 1;

    private final TeamEngine engine;
    private final Communicator tree;
    private final Codec<T> codec;
    private final BinaryOperator<T> op;
    private final ObjectCall call;

    /** This member's own value, or the first failure in its subtree. */
    private Encoded own;

    /** The subtree's values so far, once there are two. */
    private @Nullable T combined;

    ObjectReduction(
            TeamEngine engine, Communicator tree, Codec<T> codec, BinaryOperator<T> op, ObjectCall call, T value) {
        this.engine = engine;
        this.tree = tree;
        this.codec = codec;
        this.op = op;
        this.call = call;
        this.own = call.attempt(() -> Encoded.of(codec.encode(value)));
    }

    /** Call it with the team's turn. */
    byte[] run() {
        engine.objects().runMessages(CallKind.ALL_REDUCE_OBJECTS, this::reduce);
        return engine.objects().broadcast(CallKind.ALL_REDUCE_OBJECTS, own, 0);
    }

    private void reduce() {
        int rank = engine.rank();
        int size = engine.pes().size();
        int toParent = rank == 0 ? size : Integer.lowestOneBit(rank);
        for (int distance = 1; distance < toParent && rank + distance < size; distance *= 2) {
            Encoded right = receive(rank + distance);
            if (!own.failed()) {
                own = right.failed() ? right : call.attempt(() -> combineWith(right));
            }
        }
        T subtree = combined;
        if (subtree != null && !own.failed()) {
            own = call.attempt(() -> Encoded.of(codec.encode(subtree)));
        }
        if (rank > 0) {
            send(rank - toParent);
        }
    }

    /** The operator gets only copies, so it may change them. A codec may have returned the value's own array. */
    private Encoded combineWith(Encoded right) {
        T left = combined != null ? combined : codec.decode(own.bytes().clone());
        combined = requireNonNull(op.apply(left, codec.decode(right.bytes())), "the operator returned null");
        return own;
    }

    private Encoded receive(int child) {
        return requireNonNull(tree.receiveNew(
                engine.pes().get(child), Messages.ANY, ElementType.BYTE, Progress.FOREVER, message -> {
                    byte[] bytes = (byte[]) message.array();
                    return new Encoded(bytes, new long[] {bytes.length}, message.tag() == FAILURE_TAG);
                }));
    }

    private void send(int parent) {
        LocalBuffer bytes = LocalBuffer.of(MemorySegment.ofArray(own.bytes()), Byte.BYTES);
        tree.send(engine.pes().get(parent), own.failed() ? FAILURE_TAG : VALUE_TAG, ElementType.BYTE, bytes);
    }
}
