package org.jmca.shmem;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jmca.core.message.Communicator;
import org.jmca.core.team.CallKind;
import org.jmca.core.team.Encoded;
import org.jmca.core.team.TeamEngine;
import org.jmca.core.team.UnevenCollectives.Result;
import org.jmca.spi.bcol.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * A view of a {@link Team} whose messages and collectives carry objects. The team's rules hold, and its other calls may
 * be mixed with these. Every result is a decoded copy, of a member's own value too, and every list is the caller's.
 *
 * <p>Codecs and operators run on the caller's thread. If one throws in a collective, that member throws the same, the
 * others throw a {@link ShmemException} that quotes it or return the right value, and the team can still be used.
 * Returning null counts as throwing. A null value, a bad root or a list of the wrong size throws before anything is sent.
 *
 * @param <T> the type of the objects
 */
public final class ObjectTeam<T> {
    private final Team team;
    private final TeamEngine engine;
    private final CollectiveCalls calls;
    private final Communicator tree;
    private final Codec<T> codec;

    ObjectTeam(Team team, TeamEngine engine, CollectiveCalls calls, Communicator tree, Codec<T> codec) {
        requireNonNull(codec, "codec");
        this.team = team;
        this.engine = engine;
        this.calls = calls;
        this.tree = tree;
        this.codec = Codec.of(
                value -> requireNonNull(codec.encode(value), "the codec's encode returned null"),
                bytes -> requireNonNull(codec.decode(bytes), "the codec's decode returned null"));
    }

    /** Sends the value as a message of bytes, as {@link Team#send} does. If the codec throws, nothing is sent. */
    public void send(int rank, int tag, T value) {
        team.send(rank, tag, Span.of(rank == Team.NONE ? new byte[0] : codec.encode(present(value))));
    }

    /**
     * Waits for a message of bytes, as {@link Team#receive(int, int, Class)} does, and decodes it. From {@link Team#NONE}
     * it gets the value null at once. If the codec throws, so does this, and the message is used up; the exception gets a
     * suppressed one that names the sender.
     */
    @SuppressWarnings("NullAway") // Only a caller that names NONE gets null.
    public Received<T> receive(int rank, int tag) {
        Received<byte[]> message = team.receive(rank, tag, byte[].class);
        try {
            return new Received<>(
                    message.rank(), message.tag(), rank == Team.NONE ? null : codec.decode(message.value()));
        } catch (RuntimeException e) {
            e.addSuppressed(new ShmemException("could not decode the " + message.value().length + " bytes from rank "
                    + message.rank() + " with tag " + message.tag() + " on " + team));
            throw e;
        }
    }

    /** Returns the root's value on every member. The others' values are ignored, and may be null. */
    public T broadcast(@Nullable T value, int root) {
        Supplier<Encoded> own = isRoot(root) ? encoding(value) : () -> Encoded.NOTHING;
        return codec.decode(run(own, bytes -> engine.objects().broadcast(CallKind.BROADCAST_OBJECT, bytes, root)));
    }

    /** Gives element {@code r} of the root's list to rank {@code r}. The others' lists are ignored, and may be null. */
    public T scatter(@Nullable List<T> values, int root) {
        Supplier<Encoded> own = isRoot(root) ? encodingEach(values) : () -> Encoded.NOTHING;
        return codec.decode(arrayOf(run(own, bytes -> engine.objects().scatter(bytes, root))));
    }

    /** Returns the members' values in rank order on the root, and an empty list elsewhere. */
    public List<T> gather(T value, int root) {
        boolean isRoot = isRoot(root);
        Result blocks = run(encoding(value), bytes -> engine.objects().gather(bytes, root));
        return isRoot ? decodeEach(blocks) : new ArrayList<>();
    }

    /** Returns the members' values in rank order. */
    public List<T> allGather(T value) {
        return decodeEach(run(encoding(value), engine.objects()::allGather));
    }

    /** Sends element {@code r} to rank {@code r}, and returns what each rank has sent here. */
    public List<T> allToAll(List<T> values) {
        return decodeEach(run(encodingEach(values), engine.objects()::allToAll));
    }

    /**
     * Combines the members' values in rank order, in about log2(size) steps, and returns the same result on all. The
     * operator must be associative, and need not commute. It gets copies, which it may change and return.
     */
    public T allReduce(T value, BinaryOperator<T> op) {
        ObjectCall call = newCall();
        var reduction = new ObjectReduction<>(engine, tree, codec, requireNonNull(op, "op"), call, present(value));
        return codec.decode(call.complete(() -> calls.call(reduction::run)));
    }

    /** Which team this is, such as "objects on the world". */
    @Override
    public String toString() {
        return "objects on " + team;
    }

    private <R> R run(Supplier<Encoded> encoding, Function<Encoded, R> collective) {
        ObjectCall call = newCall();
        Encoded own = call.attempt(encoding);
        return call.complete(() -> calls.call(() -> collective.apply(own)));
    }

    private ObjectCall newCall() {
        return new ObjectCall(team.toPe(team.rank()));
    }

    private boolean isRoot(int root) {
        return team.checkRank(root) == team.rank();
    }

    /** Checks the value now, and encodes it later. */
    private Supplier<Encoded> encoding(@Nullable T value) {
        T checked = present(value);
        return () -> Encoded.of(codec.encode(checked));
    }

    private Supplier<Encoded> encodingEach(@Nullable List<T> values) {
        List<T> checked = new ArrayList<>(requireNonNull(values, "this member sends, so its list must not be null"));
        if (checked.size() != team.size()) {
            throw new IllegalArgumentException("the list has " + checked.size() + " values, but " + team + " has "
                    + team.size() + " members; pass one for each rank");
        }
        checked.forEach(this::present);
        return () -> Encoded.of(checked.stream().map(codec::encode).toList());
    }

    private T present(@Nullable T value) {
        return requireNonNull(value, "null cannot be sent; use a value that stands for none, such as an empty list");
    }

    private List<T> decodeEach(Result blocks) {
        byte[] all = arrayOf(blocks);
        List<T> values = new ArrayList<>(team.size());
        int start = 0;
        for (long count : blocks.counts()) {
            values.add(codec.decode(Arrays.copyOfRange(all, start, start + (int) count)));
            start += (int) count;
        }
        return values;
    }

    private static byte[] arrayOf(Result blocks) {
        return new Blocks<byte[]>(ElementType.BYTE, blocks).array();
    }
}
