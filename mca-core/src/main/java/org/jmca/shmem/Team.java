package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.core.team.TeamEngine;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Reduction;

/**
 * PEs that run collectives together. Every member makes the same calls in the same order, from one thread at a time.
 * Members that differ in call, type, length, root or operation all get a {@link ShmemException} that shows both calls,
 * and the team can still be used.
 *
 * <p>Any span works, of any length, and members may pass different kinds. The destination may be the source in
 * reductions and scans; other overlaps throw. A span that only the root uses is ignored elsewhere. Every member gets
 * the same floating-point bits, and so does a rerun with the same layout; only the bits of a NaN may differ.
 *
 * <p>Async collectives finish in the order started, and need no further call. Until then their spans are off limits.
 * They refuse memory of a confined arena, and their futures refuse {@code cancel} and {@code complete}.
 */
public final class Team implements AutoCloseable {
    private static final long SYNC = CallKind.SYNC.signature();

    private final Stack stack;
    private final JobState job;
    private final CollectiveCalls calls;
    private final TeamEngine engine;
    private final boolean permanent;
    private final int size;

    Team(Stack stack, TeamEngine engine, boolean permanent) {
        this.stack = stack;
        this.job = stack.job();
        this.calls = new CollectiveCalls(stack, engine);
        this.engine = engine;
        this.permanent = permanent;
        this.size = engine.pes().size();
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

    /** Waits for all members, and publishes their local writes. Unlike {@link Shmem#barrier}, it completes no puts. */
    public void sync() {
        engine.enter();
        try {
            engine.movements().sync(SYNC, 0);
        } finally {
            engine.leave();
        }
    }

    /** Combines every member's value. */
    public long allReduce(long value, Op op) {
        return allReduceBits(value, op.on(ElementType.LONG));
    }

    /** Combines every member's value. */
    public double allReduce(double value, Op op) {
        return Double.longBitsToDouble(allReduceBits(Double.doubleToRawLongBits(value), op.on(ElementType.DOUBLE)));
    }

    /** Combines the members' sources, element by element, into every destination. */
    public <A> void allReduce(Span<A> destination, Span<A> source, Op op) {
        Reduction reduction = op.on(source.type);
        SpanChecks.reduction(destination, source);
        MemorySegment to = destination.lendToFill(job);
        MemorySegment from = source.lend(job);
        calls.run(destination, source, () -> engine.reductions().allReduce(to, from, reduction));
    }

    /** Combines the members' sources, element by element, into the root's destination. */
    public <A> void reduce(Span<A> destination, Span<A> source, Op op, int root) {
        Reduction reduction = op.on(source.type);
        boolean isRoot = checkRank(root) == rank();
        if (isRoot) {
            SpanChecks.reduction(destination, source);
        }
        MemorySegment to = isRoot ? destination.lendToFill(job) : MemorySegment.NULL;
        MemorySegment from = source.lend(job);
        calls.run(
                isRoot ? destination : source, source, () -> engine.reductions().reduce(to, from, reduction, root));
    }

    /** Combines the sources of ranks 0 to this one. */
    public <A> void scan(Span<A> destination, Span<A> source, Op op) {
        scan(destination, source, op, true);
    }

    /** Combines the sources of the ranks before this one. Rank 0 gets the operation's identity. */
    public <A> void exclusiveScan(Span<A> destination, Span<A> source, Op op) {
        scan(destination, source, op, false);
    }

    /** Copies the root's data into every other member's. */
    public <A> void broadcast(Span<A> data, int root) {
        MemorySegment memory = checkRank(root) == rank() ? data.lend(job) : data.lendToFill(job);
        calls.run(data, data, () -> engine.movements().broadcast(memory, data.type, root));
    }

    /** Puts the sources, in rank order, into the root's destination, which is {@code size()} times as long. */
    public <A> void gather(Span<A> destination, Span<A> source, int root) {
        boolean isRoot = checkRank(root) == rank();
        if (isRoot) {
            SpanChecks.blocks("destination", destination, source, size);
        }
        MemorySegment to = isRoot ? destination.lendToFill(job) : MemorySegment.NULL;
        MemorySegment from = source.lend(job);
        calls.run(
                isRoot ? destination : source, source, () -> engine.movements().gather(to, from, source.type, root));
    }

    /** Deals the root's source, which is {@code size()} times as long, to the destinations in rank order. */
    public <A> void scatter(Span<A> destination, Span<A> source, int root) {
        boolean isRoot = checkRank(root) == rank();
        if (isRoot) {
            SpanChecks.blocks("source", source, destination, size);
        }
        MemorySegment to = destination.lendToFill(job);
        MemorySegment from = isRoot ? source.lend(job) : MemorySegment.NULL;
        calls.run(
                destination,
                isRoot ? source : destination,
                () -> engine.movements().scatter(to, from, destination.type, root));
    }

    /** Puts the sources, in rank order, into every destination, which is {@code size()} times as long. */
    public <A> void allGather(Span<A> destination, Span<A> source) {
        SpanChecks.blocks("destination", destination, source, size);
        MemorySegment to = destination.lendToFill(job);
        MemorySegment from = source.lend(job);
        calls.run(destination, source, () -> engine.movements().allGather(to, from, source.type));
    }

    /**
     * Puts sources of any lengths, in rank order, at the start of every destination.
     *
     * @return each member's length
     * @throws ShmemException on every member, if any destination is too short
     */
    public <A> long[] concat(Span<A> destination, Span<A> source) {
        SpanChecks.disjoint(destination, source);
        MemorySegment to = destination.lendToFill(job);
        MemorySegment from = source.lend(job);
        return calls.call(destination, source, () -> engine.movements().concat(to, from, source.type));
    }

    /** Sends block {@code r} of {@code size()} equal blocks to rank {@code r}, and receives that rank's in its place. */
    public <A> void allToAll(Span<A> destination, Span<A> source) {
        SpanChecks.evenExchange(destination, source, size);
        MemorySegment to = destination.lendToFill(job);
        MemorySegment from = source.lend(job);
        calls.run(destination, source, () -> engine.movements().allToAll(to, from, source.type));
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
        SpanChecks.unevenExchange(destination, source, sending, size);
        MemorySegment to = destination.lendToFill(job);
        MemorySegment from = source.lend(job);
        return calls.call(destination, source, () -> engine.movements().allToAll(to, from, source.type, sending));
    }

    /** Starts a {@link #sync}. */
    public CompletableFuture<Void> syncAsync() {
        return engine.start(engine.movements().syncLater());
    }

    /** Starts an {@link #allReduce(Span, Span, Op)}. */
    public <A> CompletableFuture<Void> allReduceAsync(Span<A> destination, Span<A> source, Op op) {
        Reduction reduction = op.on(source.type);
        SpanChecks.reduction(destination, source);
        return calls.start(
                destination,
                source,
                engine.reductions().allReduceLater(destination.shareToFill(), source.share(), reduction));
    }

    /** Starts a {@link #broadcast}. */
    public <A> CompletableFuture<Void> broadcastAsync(Span<A> data, int root) {
        MemorySegment memory = checkRank(root) == rank() ? data.share() : data.shareToFill();
        return calls.start(data, data, engine.movements().broadcastLater(memory, data.type, root));
    }

    /** Makes a team of the members that pass the same colour, ranked by key and then by their rank here. */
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
     * Frees this PE's end of the team, after any async collectives. It waits for nobody, may be repeated, and does
     * nothing on {@link Shmem#world} and {@link Shmem#host}.
     */
    @Override
    public void close() {
        if (!permanent) {
            engine.close();
        }
    }

    /** Which team this is, such as "the world" or "the team of PEs 0, 2". */
    @Override
    public String toString() {
        return engine.name();
    }

    private long allReduceBits(long bits, Reduction reduction) {
        engine.enter();
        try {
            return engine.reductions().allReduce(bits, reduction);
        } finally {
            engine.leave();
        }
    }

    private <A> void scan(Span<A> destination, Span<A> source, Op op, boolean inclusive) {
        Reduction reduction = op.on(source.type);
        SpanChecks.reduction(destination, source);
        MemorySegment to = destination.lendToFill(job);
        MemorySegment from = source.lend(job);
        calls.run(destination, source, () -> engine.reductions().scan(to, from, reduction, inclusive));
    }

    private Team split(long signature, long argument, int color, int key) {
        engine.enter();
        try {
            return new Team(stack, engine.split(signature, argument, color, key), false);
        } finally {
            engine.leave();
        }
    }

    private int checkRank(int rank) {
        if (rank < 0 || rank >= size) {
            throw new IndexOutOfBoundsException(
                    "there is no rank " + rank + " in " + this + ", whose ranks are 0 to " + (size - 1));
        }
        return rank;
    }
}
