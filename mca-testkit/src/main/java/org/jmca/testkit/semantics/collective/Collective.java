package org.jmca.testkit.semantics.collective;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jmca.shmem.Blocks;
import org.jmca.shmem.Op;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Type;

/** One collective call on random input, compared with a sequential model. Members pass the same seed and length. */
final class Collective<A> {
    static final List<Kind> REDUCTIONS =
            List.of(Kind.ALL_REDUCE, Kind.REDUCE, Kind.SCAN, Kind.EXCLUSIVE_SCAN, Kind.REDUCE_SCATTER);
    static final List<Kind> COPIES = Arrays.stream(Kind.values())
            .filter(kind -> !REDUCTIONS.contains(kind))
            .toList();

    private static final int SPARE = 3;

    private final Pe pe;
    private final Team team;
    private final Type<A> type;
    private final long seed;
    private final int rank;
    private final int size;
    private final int root;
    private String what = "";

    /** Whether this member uses the async form, where there is one. Members choose for themselves. */
    private final boolean async;

    enum Kind {
        ALL_REDUCE,
        REDUCE,
        SCAN,
        EXCLUSIVE_SCAN,
        BROADCAST,
        GATHER,
        SCATTER,
        ALL_GATHER,
        CONCAT,
        ALL_TO_ALL,
        UNEVEN,
        REDUCE_SCATTER,
        NEW_CONCAT,
        NEW_CONCAT_AT_ROOT,
        NEW_UNEVEN,
        SCATTER_BLOCKS
    }

    Collective(Pe pe, Team team, Type<A> type, long seed) {
        this.pe = pe;
        this.team = team;
        this.type = type;
        this.seed = seed;
        this.rank = team.rank();
        this.size = team.size();
        this.root = Math.floorMod(seed, size);
        this.async = pe.own.nextInt(4) == 0;
    }

    /** The largest span of the call has about that many bytes. Copies ignore the operation. */
    void check(Kind kind, Op op, int bytes) {
        pe.buffers.reset();
        what = kind + (REDUCTIONS.contains(kind) ? " " + op : "") + " of " + bytes + " bytes with root " + root
                + " at rank " + rank + " of " + size;
        int length = bytes / type.width();
        int block = Math.ceilDiv(length, size);
        switch (kind) {
            case ALL_REDUCE, REDUCE, SCAN, EXCLUSIVE_SCAN -> reduction(kind, op, length);
            case BROADCAST -> broadcast(length);
            case GATHER, ALL_GATHER -> gather(kind, block);
            case SCATTER -> scatter(block);
            case CONCAT -> concat(block);
            case ALL_TO_ALL, UNEVEN -> allToAll(kind, block);
            case REDUCE_SCATTER -> reduceScatter(op, block);
            case NEW_CONCAT, NEW_CONCAT_AT_ROOT -> concatIntoNewArray(kind, block);
            case NEW_UNEVEN -> allToAllIntoNewArray(block);
            case SCATTER_BLOCKS -> scatterBlocks(block);
        }
    }

    private void reduction(Kind kind, Op op, int length) {
        long[] mine = type.operands(op, seed, rank, length);
        boolean ignored = kind == Kind.REDUCE && rank != root;
        boolean inPlace = pe.own.nextInt(3) == 0;
        Buffer<A> source = pe.buffer(type, mine);
        long[] before = inPlace ? mine : Buffer.blank(ignored ? pe.own.nextInt(SPARE) : length);
        Buffer<A> destination = inPlace ? source : pe.buffer(type, before);
        int members = size;
        switch (kind) {
            case ALL_REDUCE -> team.allReduce(destination.span(), source.span(), op);
            case REDUCE -> team.reduce(destination.span(), source.span(), op, root);
            case SCAN -> {
                team.scan(destination.span(), source.span(), op);
                members = rank + 1;
            }
            default -> {
                team.exclusiveScan(destination.span(), source.span(), op);
                members = rank;
            }
        }
        long[] expected = ignored ? before : type.fold(op, seed, members, length);
        destination.expect(expected, what + (inPlace ? ", in place," : ""));
        finishWith(source, inPlace ? expected : mine);
    }

    private void reduceScatter(Op op, int block) {
        long[] mine = type.operands(op, seed, rank, block * size);
        Buffer<A> source = buffer(mine);
        Buffer<A> destination = buffer(Buffer.blank(block));
        if (async) {
            team.reduceScatterAsync(destination.span(), source.span(), op).join();
        } else {
            team.reduceScatter(destination.span(), source.span(), op);
        }
        long[] total = type.fold(op, seed, size, block * size);
        destination.expect(Arrays.copyOfRange(total, rank * block, (rank + 1) * block), what);
        finishWith(source, mine);
    }

    private void broadcast(int length) {
        long[] data = type.values(seed, root, length);
        Buffer<A> buffer = pe.buffer(type, rank == root ? data : Buffer.blank(length));
        team.broadcast(buffer.span(), root);
        finishWith(buffer, data);
    }

    private void gather(Kind kind, int block) {
        long[] mine = type.values(seed, rank, block);
        boolean ignored = kind == Kind.GATHER && rank != root;
        long[] before = Buffer.blank(ignored ? pe.own.nextInt(SPARE) : block * size);
        Buffer<A> source = buffer(mine);
        Buffer<A> destination = buffer(before);
        if (kind == Kind.GATHER) {
            team.gather(destination.span(), source.span(), root);
        } else if (async) {
            team.allGatherAsync(destination.span(), source.span()).join();
        } else {
            team.allGather(destination.span(), source.span());
        }
        destination.expect(ignored ? before : joined(member -> type.values(seed, member, block)), what);
        finishWith(source, mine);
    }

    private void scatter(int block) {
        long[] all =
                rank == root ? joined(member -> type.values(seed, member, block)) : Buffer.blank(pe.own.nextInt(SPARE));
        Buffer<A> source = pe.buffer(type, all);
        Buffer<A> destination = pe.buffer(type, Buffer.blank(block));
        team.scatter(destination.span(), source.span(), root);
        destination.expect(type.values(seed, rank, block), what);
        finishWith(source, all);
    }

    private void concat(int block) {
        IntFunction<long[]> blockOf = member -> type.values(seed, member, unevenLength(member, 0, block));
        long[] mine = blockOf.apply(rank);
        long[] expected = padded(joined(blockOf));
        Buffer<A> source = pe.buffer(type, mine);
        Buffer<A> destination = pe.buffer(type, Buffer.blank(expected.length));
        long[] counts = team.concat(destination.span(), source.span());
        Expect.equal(counts, lengths(blockOf), what + ": the counts");
        destination.expect(expected, what);
        finishWith(source, mine);
    }

    private void allToAll(Kind kind, int block) {
        boolean even = kind == Kind.ALL_TO_ALL;
        IntFunction<long[]> to = member -> between(rank, member, even ? block : unevenLength(rank, member, block));
        IntFunction<long[]> from = member -> between(member, rank, even ? block : unevenLength(member, rank, block));
        long[] mine = joined(to);
        long[] expected = even ? joined(from) : padded(joined(from));
        Buffer<A> source = buffer(mine);
        Buffer<A> destination = buffer(Buffer.blank(expected.length));
        Span<A> into = destination.span();
        if (even && async) {
            team.allToAllAsync(into, source.span()).join();
        } else if (even) {
            team.allToAll(into, source.span());
        } else {
            Expect.equal(team.allToAll(into, source.span(), lengths(to)), lengths(from), what + ": the counts");
        }
        destination.expect(expected, what);
        finishWith(source, mine);
    }

    private void concatIntoNewArray(Kind kind, int block) {
        IntFunction<long[]> blockOf = member -> type.values(seed, member, unevenLength(member, 0, block));
        long[] mine = blockOf.apply(rank);
        Buffer<A> source = buffer(mine);
        if (kind == Kind.NEW_CONCAT) {
            expectBlocks(team.concat(source.span()), blockOf);
        } else {
            expectBlocks(team.concat(source.span(), root), rank == root ? blockOf : _ -> new long[0]);
        }
        finishWith(source, mine);
    }

    private void allToAllIntoNewArray(int block) {
        IntFunction<long[]> to = member -> between(rank, member, unevenLength(rank, member, block));
        long[] mine = padded(joined(to));
        Buffer<A> source = buffer(mine);
        expectBlocks(
                team.allToAll(source.span(), lengths(to)),
                member -> between(member, rank, unevenLength(member, rank, block)));
        finishWith(source, mine);
    }

    private void scatterBlocks(int block) {
        IntFunction<long[]> blockOf = member -> type.values(seed, member, unevenLength(root, member, block));
        long[] all = padded(rank == root ? joined(blockOf) : new long[0]);
        Buffer<A> source = buffer(all);
        A received = team.scatterBlocks(source.span(), rank == root ? lengths(blockOf) : null, root);
        Expect.equal(elementsOf(received), blockOf.apply(rank), what);
        finishWith(source, all);
    }

    private void expectBlocks(Blocks<A> blocks, IntFunction<long[]> blockOf) {
        Expect.equal(elementsOf(blocks.array()), joined(blockOf), what);
        for (int member = 0; member < size; member++) {
            Expect.equal(blocks.count(member), blockOf.apply(member).length, what + ": a count");
            Expect.equal(type.read(blocks.from(member)), blockOf.apply(member), what + ": a block");
        }
    }

    private long[] elementsOf(A array) {
        int length = Array.getLength(array);
        Span<A> copy = type.onHeap().apply(length);
        System.arraycopy(array, 0, copy.segment().heapBase().orElseThrow(), 0, length);
        return type.read(copy);
    }

    private Buffer<A> buffer(long[] bits) {
        return async ? pe.sharedBuffer(type, bits) : pe.buffer(type, bits);
    }

    private long[] between(int sender, int receiver, int length) {
        return type.values(seed, sender * size + receiver, length);
    }

    private int unevenLength(int sender, int receiver, int block) {
        SplittableRandom random = new SplittableRandom(~seed + (long) sender * size + receiver);
        return random.nextInt(4) == 0 ? 0 : random.nextInt(block + block / 2 + 1);
    }

    /** A destination may be longer than needed, and the rest stays as it was. */
    private long[] padded(long[] needed) {
        long[] all = Buffer.blank(needed.length + pe.own.nextInt(SPARE));
        System.arraycopy(needed, 0, all, 0, needed.length);
        return all;
    }

    private long[] joined(IntFunction<long[]> blockOf) {
        return IntStream.range(0, size)
                .mapToObj(blockOf)
                .flatMapToLong(Arrays::stream)
                .toArray();
    }

    private long[] lengths(IntFunction<long[]> blockOf) {
        long[] lengths = new long[size];
        Arrays.setAll(lengths, member -> blockOf.apply(member).length);
        return lengths;
    }

    /** A source is unchanged, and free at once: a slower member must not need it any more. */
    private void finishWith(Buffer<A> source, long[] contents) {
        source.expect(contents, what + ": the source");
        source.spoil();
    }
}
