package org.jmca.shmem;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.jmca.core.mailbox.TeamMailboxes;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.core.team.Reductions;
import org.jmca.core.team.TeamEngine;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * PEs that run collectives together. Every member makes the same calls in the same order, from one thread at a time.
 * Members that differ in call, type, length, root or operation all get a {@link ShmemException} that shows both calls,
 * and the team can still be used. No span has changed.
 *
 * <p>Any span works, of any length, and members may pass different kinds. The destination may be the source in
 * {@code allReduce}, {@code reduce} and the scans; other overlaps throw. A span that only the root uses is ignored
 * elsewhere. Every member gets the same floating-point bits, and so does a rerun with the same layout and spans; only
 * the bits of a NaN may differ.
 *
 * <p>Async collectives finish in the order started, and need no further call. Until then their spans are off limits.
 * They refuse memory of a confined arena, and their futures refuse {@code cancel} and {@code complete}.
 *
 * <p>Members also send each other messages, from any number of threads and during collectives too. A receive takes the
 * earliest message that fits its rank and tag, and a message goes to the earliest receive that it fits. A message whose
 * receive is posted arrives with no further call on either side. {@code quiet} and {@code barrier} do not wait for
 * messages.
 */
public final class Team implements AutoCloseable {
    /** The rank or tag with which a receive takes any. It is far from -1, so that {@code rank - 1} stays a mistake. */
    public static final int ANY = Integer.MIN_VALUE / 2;

    /** The rank of nobody: a send to it does nothing, and a receive from it gets no elements at once. */
    public static final int NONE = ANY / 2;

    private final Stack stack;
    private final CollectiveCalls calls;
    private final TeamEngine engine;
    private final TeamMessages messages;
    private final TeamMailboxes mailboxes;
    private final boolean permanent;
    private final int size;

    Team(Stack stack, TeamEngine engine, boolean permanent) {
        this.stack = stack;
        this.calls = new CollectiveCalls(stack, engine);
        this.engine = engine;
        this.mailboxes = new TeamMailboxes(stack.mailboxes(), engine, this::checkRank);
        this.permanent = permanent;
        this.size = engine.pes().size();
        this.messages = new TeamMessages(
                this, stack.job(), stack.messenger().openTeam(engine.id(), engine.pes(), engine.name()));
    }

    /** This PE's rank, from 0 to {@code size() - 1}. */
    public int rank() {
        return engine.rank();
    }

    /** The number of members. */
    public int size() {
        return size;
    }

    /** The PE that has a rank. */
    public int toPe(int rank) {
        return engine.pes().get(checkRank(rank));
    }

    /** The rank of a PE, or empty if it is no member. */
    public OptionalInt rankOf(int pe) {
        Shmem.checkPe(pe, stack.job().nPes());
        int rank = engine.pes().indexOf(pe);
        return rank < 0 ? OptionalInt.empty() : OptionalInt.of(rank);
    }

    /**
     * Sends a message of any length, to this member too, and has finished with the source on return. It waits for a
     * receive only if the messages that wait at that PE would outgrow {@code pml_buffer} (4 MiB).
     *
     * @param tag 0 or more
     * @throws ShmemException if it waits for a PE that has closed, or PEs that have no other thread wait for each other
     */
    public <A> void send(int rank, int tag, Span<A> source) {
        messages.send(rank, tag, source);
    }

    /**
     * Waits for a message, and puts it at the start of the destination. The rank and the tag may be {@link #ANY}.
     *
     * @throws ShmemException if the message is too long or of another type, in which case it stays for the next
     *     receive; if its sender has closed instead; or on an interrupt, which loses nothing and stays set
     */
    public <A> Status receive(int rank, int tag, Span<A> destination) {
        return messages.receive(rank, tag, destination);
    }

    /** Does {@link #receive(int, int, Span)} into a new array of a type such as {@code double[].class}. */
    public <A> Received<A> receive(int rank, int tag, Class<A> type) {
        return messages.receive(rank, tag, type);
    }

    /** Starts a {@link #send}, and never waits. The source is off limits until the future is complete. */
    public <A> CompletableFuture<Void> sendAsync(int rank, int tag, Span<A> source) {
        return messages.sendAsync(rank, tag, source);
    }

    /**
     * Posts a {@link #receive(int, int, Span)}, and never waits. The destination is off limits until the future is
     * complete. Its {@code cancel} succeeds as long as no message has matched.
     */
    public <A> CompletableFuture<Status> receiveAsync(int rank, int tag, Span<A> destination) {
        return messages.receiveAsync(rank, tag, destination);
    }

    /** Sends and receives at once, so that a ring or a pair never deadlocks. The two spans must not overlap. */
    public <A> Status sendReceive(int to, Span<A> source, int from, Span<A> destination, int tag) {
        return messages.sendReceive(to, source, from, destination, tag);
    }

    /** Waits as a receive would, and describes the message without taking it. */
    public Status probe(int rank, int tag) {
        return messages.probe(rank, tag, Progress.FOREVER).orElseThrow();
    }

    /** Does {@link #probe(int, int)}, and returns empty if the time runs out, whether or not others have closed. */
    public Optional<Status> probe(int rank, int tag, Duration timeout) {
        return messages.probe(rank, tag, Math.min(Awaiting.nanos(timeout), Progress.FOREVER - 1));
    }

    /** Waits for all members, and publishes their local writes. Unlike {@link Shmem#barrier}, it completes no puts. */
    public void sync() {
        calls.sync();
    }

    /** Combines every member's value. */
    public long allReduce(long value, Op op) {
        return calls.allReduce(value, op.on(ElementType.LONG));
    }

    /** Combines every member's value. */
    public double allReduce(double value, Op op) {
        return Double.longBitsToDouble(calls.allReduce(Double.doubleToRawLongBits(value), op.on(ElementType.DOUBLE)));
    }

    /**
     * Finds the least of the members' values, in the order of {@link Math#min}, so a NaN wins. Of equal values the one
     * with the lowest index wins, and then the one with the lowest rank.
     *
     * @param index any number that goes with the value, such as its place in an array
     */
    public Extreme minAt(double value, long index) {
        return extreme(false, value, index);
    }

    /** Finds the greatest of the members' values. A NaN and ties are treated as in {@link #minAt}. */
    public Extreme maxAt(double value, long index) {
        return extreme(true, value, index);
    }

    /** Combines the members' sources, element by element, into every destination. */
    public <A> void allReduce(Span<A> destination, Span<A> source, Op op) {
        combine(CallKind.ALL_REDUCE, destination, source, op);
    }

    /** Combines the members' sources, element by element, into the root's destination. */
    public <A> void reduce(Span<A> destination, Span<A> source, Op op, int root) {
        Reduction reduction = op.on(source.type);
        boolean isRoot = checkRank(root) == rank();
        if (isRoot) {
            SpanChecks.reduction(destination, source);
        }
        calls.run(CallKind.REDUCE, source.type, isRoot ? destination : null, source, reduction, root);
    }

    /** Combines the sources, which are {@code size()} times as long, and gives block {@code r} to rank {@code r}. */
    public <A> void reduceScatter(Span<A> destination, Span<A> source, Op op) {
        Reduction reduction = op.on(source.type);
        SpanChecks.blocks("source", source, destination, size);
        calls.run(CallKind.REDUCE_SCATTER, source.type, destination, source, reduction, 0);
    }

    /** Combines the sources of ranks 0 to this one. */
    public <A> void scan(Span<A> destination, Span<A> source, Op op) {
        combine(CallKind.SCAN, destination, source, op);
    }

    /** Combines the sources of the ranks before this one. Rank 0 gets the operation's identity. */
    public <A> void exclusiveScan(Span<A> destination, Span<A> source, Op op) {
        combine(CallKind.EXCLUSIVE_SCAN, destination, source, op);
    }

    /** Copies the root's data into every other member's. */
    public <A> void broadcast(Span<A> data, int root) {
        boolean isRoot = checkRank(root) == rank();
        calls.run(CallKind.BROADCAST, data.type, isRoot ? null : data, isRoot ? data : null, null, root);
    }

    /** Puts the sources, in rank order, into the root's destination, which is {@code size()} times as long. */
    public <A> void gather(Span<A> destination, Span<A> source, int root) {
        boolean isRoot = checkRank(root) == rank();
        if (isRoot) {
            SpanChecks.blocks("destination", destination, source, size);
        }
        calls.run(CallKind.GATHER, source.type, isRoot ? destination : null, source, null, root);
    }

    /** Deals the root's source, which is {@code size()} times as long, to the destinations in rank order. */
    public <A> void scatter(Span<A> destination, Span<A> source, int root) {
        boolean isRoot = checkRank(root) == rank();
        if (isRoot) {
            SpanChecks.blocks("source", source, destination, size);
        }
        calls.run(CallKind.SCATTER, destination.type, destination, isRoot ? source : null, null, root);
    }

    /**
     * Deals {@code counts[r]} elements of the root's source to rank {@code r}, from its start on. Off the root the
     * source gives only the type, and the counts may be null.
     *
     * @return this member's block, in a new array
     * @throws ShmemException on every member, if any has no room for its array
     */
    public <A> A scatterBlocks(Span<A> source, long @Nullable [] counts, int root) {
        boolean isRoot = checkRank(root) == rank();
        long[] sending =
                isRoot ? requireNonNull(counts, "the root needs counts").clone() : new long[0];
        if (isRoot) {
            SpanChecks.counts(source, sending, size);
        }
        var result = calls.call(
                null, isRoot ? source : null, (_, from) -> engine.uneven().scatter(from, source.type, sending, root));
        return new Blocks<A>(source.type, result).array();
    }

    /** Puts the sources, in rank order, into every destination, which is {@code size()} times as long. */
    public <A> void allGather(Span<A> destination, Span<A> source) {
        SpanChecks.blocks("destination", destination, source, size);
        calls.run(CallKind.ALL_GATHER, source.type, destination, source, null, 0);
    }

    /**
     * Puts sources of any lengths, in rank order, at the start of every destination.
     *
     * @return each member's length
     * @throws ShmemException on every member, if any destination is too short
     */
    public <A> long[] concat(Span<A> destination, Span<A> source) {
        SpanChecks.disjoint(destination, source);
        return calls.call(destination, source, (to, from) -> engine.uneven().concat(to, from, source.type));
    }

    /**
     * Puts sources of any lengths, in rank order, into a new array on every member.
     *
     * @throws ShmemException on every member, if any has no room for the array
     */
    public <A> Blocks<A> concat(Span<A> source) {
        return new Blocks<>(
                source.type,
                calls.call(null, source, (_, from) -> engine.uneven().concat(from, source.type)));
    }

    /**
     * Puts sources of any lengths, in rank order, into a new array on the root. Elsewhere every block is empty.
     *
     * @throws ShmemException on every member, if the root has no room for the array
     */
    public <A> Blocks<A> concat(Span<A> source, int root) {
        checkRank(root);
        return new Blocks<>(
                source.type,
                calls.call(null, source, (_, from) -> engine.uneven().concat(from, source.type, root)));
    }

    /** Sends block {@code r} of {@code size()} equal blocks to rank {@code r}, and receives that rank's in its place. */
    public <A> void allToAll(Span<A> destination, Span<A> source) {
        SpanChecks.evenExchange(destination, source, size);
        calls.run(CallKind.ALL_TO_ALL, source.type, destination, source, null, 0);
    }

    /**
     * Sends {@code counts[r]} elements to rank {@code r}. Blocks are packed in rank order at the start of the source and
     * of the destination.
     *
     * @return how many elements came from each rank
     * @throws ShmemException on every member, if any destination is too short
     */
    public <A> long[] allToAll(Span<A> destination, Span<A> source, long[] counts) {
        long[] sending = counts.clone();
        SpanChecks.disjoint(destination, source);
        SpanChecks.counts(source, sending, size);
        return calls.call(destination, source, (to, from) -> engine.uneven().allToAll(to, from, source.type, sending));
    }

    /**
     * Does {@link #allToAll(Span, Span, long[])} into a new array.
     *
     * @throws ShmemException on every member, if any has no room for its array
     */
    public <A> Blocks<A> allToAll(Span<A> source, long[] counts) {
        long[] sending = counts.clone();
        SpanChecks.counts(source, sending, size);
        return new Blocks<>(
                source.type,
                calls.call(null, source, (_, from) -> engine.uneven().allToAll(from, source.type, sending)));
    }

    /** Starts a {@link #sync}. */
    public CompletableFuture<Void> syncAsync() {
        return calls.startSync();
    }

    /** Starts an {@link #allReduce(Span, Span, Op)}. */
    public <A> CompletableFuture<Void> allReduceAsync(Span<A> destination, Span<A> source, Op op) {
        Reduction reduction = op.on(source.type);
        SpanChecks.reduction(destination, source);
        return calls.start(CallKind.ALL_REDUCE, source.type, destination, source, reduction, 0);
    }

    /** Starts a {@link #reduceScatter}. */
    public <A> CompletableFuture<Void> reduceScatterAsync(Span<A> destination, Span<A> source, Op op) {
        Reduction reduction = op.on(source.type);
        SpanChecks.blocks("source", source, destination, size);
        return calls.start(CallKind.REDUCE_SCATTER, source.type, destination, source, reduction, 0);
    }

    /** Starts a {@link #broadcast}. */
    public <A> CompletableFuture<Void> broadcastAsync(Span<A> data, int root) {
        boolean isRoot = checkRank(root) == rank();
        return calls.start(CallKind.BROADCAST, data.type, isRoot ? null : data, isRoot ? data : null, null, root);
    }

    /** Starts an {@link #allGather}. */
    public <A> CompletableFuture<Void> allGatherAsync(Span<A> destination, Span<A> source) {
        SpanChecks.blocks("destination", destination, source, size);
        return calls.start(CallKind.ALL_GATHER, source.type, destination, source, null, 0);
    }

    /** Starts an {@link #allToAll(Span, Span)}. */
    public <A> CompletableFuture<Void> allToAllAsync(Span<A> destination, Span<A> source) {
        SpanChecks.evenExchange(destination, source, size);
        return calls.start(CallKind.ALL_TO_ALL, source.type, destination, source, null, 0);
    }

    /** A view of this team for messages and collectives on objects. Making one communicates with nobody. */
    public <T> ObjectTeam<T> objects(Codec<T> codec) {
        var tree = stack.messenger().forCollectives(engine.id(), engine.pes(), engine.name());
        return new ObjectTeam<>(this, engine, calls, tree, codec);
    }

    /**
     * Views the ranks as a grid, and communicates with nobody. The product of the shape must be {@code size()}. Its zeros
     * are chosen so that the grid is as square as it can be, with the longer axes first.
     *
     * @param periodic for each axis, whether it wraps around
     */
    public Grid grid(int[] shape, boolean[] periodic) {
        return new Grid(this, shape, periodic);
    }

    /**
     * Makes a team of the members that pass the same colour, ranked by key and then by their rank here.
     *
     * @throws ShmemException on every member, if any is running out of memory mappings or file descriptors
     */
    public Team split(int color, int key) {
        return split(CallKind.SPLIT.signature(), 0, color, key);
    }

    /**
     * Makes a team of the {@code size} ranks {@code start}, {@code start + stride} and so on, in that order. Every
     * member of this team calls it. The stride may be negative, but the ranks do not wrap around.
     *
     * @return the team, or empty for a member that is not in it
     */
    public Optional<Team> strided(int start, int stride, int size) {
        checkRank(start);
        if (size < 1 || (stride == 0 && size > 1)) {
            throw new IllegalArgumentException("a strided team needs a size of at least 1, and a stride other than 0"
                    + " if it is larger, but has size " + size + " and stride " + stride);
        }
        long last = start + (long) stride * (size - 1);
        if (last < 0 || last >= this.size) {
            throw new IllegalArgumentException(size + " ranks from " + start + " with stride " + stride
                    + " would end at " + last + ", outside this team of " + this.size);
        }
        int distance = rank() - start;
        int position = stride == 0 ? distance : distance / stride;
        boolean inside = position >= 0 && position < size && position * stride == distance;
        long argument = (long) stride << Integer.SIZE | size;
        Team team = split(CallKind.STRIDED.signature(ElementType.BYTE, start), argument, inside ? 0 : 1, position);
        if (!inside) {
            team.close();
        }
        return inside ? Optional.of(team) : Optional.empty();
    }

    /**
     * Makes a mailbox for items of {@code width} longs, which belongs to this thread. It is collective.
     *
     * @throws IllegalArgumentException if the width is not from 1 to 16,777,216
     */
    public LongMailbox longMailbox(int width, LongMailbox.Handler handler) {
        return new LongMailbox(mailboxes, width, handler);
    }

    /** Makes a mailbox for objects, which belongs to this thread. It is collective. */
    public <T> Mailbox<T> mailbox(Codec<T> codec, Mailbox.Handler<T> handler) {
        return new Mailbox<>(mailboxes, codec, handler);
    }

    /**
     * Frees this PE's end of the team, after any async collectives. Its posted receives fail, and its sends go on. It
     * waits for nobody, may be repeated, and does nothing on {@link Shmem#world} and {@link Shmem#host}.
     */
    @Override
    public void close() {
        if (!permanent) {
            mailboxes.checkMayClose();
            messages.close();
            engine.close();
        }
    }

    /** Which team this is, such as "the world" or "the team of PEs 0, 2". */
    @Override
    public String toString() {
        return engine.name();
    }

    private Extreme extreme(boolean greatest, double value, long index) {
        return calls.call(() -> {
            Reductions.Winner winner = engine.reductions().extreme(greatest, value, index);
            return new Extreme(winner.value(), winner.index(), winner.rank());
        });
    }

    private <A> void combine(CallKind kind, Span<A> destination, Span<A> source, Op op) {
        Reduction reduction = op.on(source.type);
        SpanChecks.reduction(destination, source);
        calls.run(kind, source.type, destination, source, reduction, 0);
    }

    Team split(long signature, long argument, int color, int key) {
        return calls.call(() -> {
            stack.messenger().beginMakingTeams();
            try {
                return new Team(stack, engine.split(signature, argument, color, key), false);
            } finally {
                stack.messenger().endMakingTeams();
            }
        });
    }

    int checkRank(int rank) {
        if (rank < 0 || rank >= size) {
            String mistake = switch (rank) {
                case ANY -> "only a receive or a probe takes Team.ANY; name a rank of ";
                case NONE -> "only a message goes to or comes from Team.NONE; name a rank of ";
                default -> "there is no rank " + rank + " in ";
            };
            throw new IndexOutOfBoundsException(mistake + this + ", whose ranks are 0 to " + (size - 1));
        }
        return rank;
    }
}
