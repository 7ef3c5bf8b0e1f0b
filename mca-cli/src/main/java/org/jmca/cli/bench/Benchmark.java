package org.jmca.cli.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.LongConsumer;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;

/** The tests of {@code mca bench}. One-sided ones and messages go from the first PE to the last, and collectives span the world. */
public enum Benchmark {
    PUT(Data.BLOCK, "a put, then quiet; streamed with one quiet for the rate"),
    GET(Data.BLOCK, "an async get, then quiet; streamed with one quiet for the rate"),
    ADD(Data.WORD, "an atomic add, then quiet; streamed with one quiet for the rate"),
    FETCH_ADD(Data.WORD, "getAndAdd"),
    COMPARE_SWAP(Data.WORD, "compareAndExchange"),
    PING_PONG(Data.BLOCK, "a message there and back, so one way takes half"),
    SEND(Data.BLOCK, "a message, then an empty reply; streamed with one reply for the rate"),
    EXCHANGE(Data.BLOCK, "sendReceive round the ring of all PEs"),
    BARRIER(Data.NONE, "Shmem.barrier"),
    SYNC(Data.NONE, "Team.sync"),
    BROADCAST(Data.BLOCK, "from rank 0"),
    REDUCE(Data.BLOCK, "a sum of longs to rank 0"),
    ALLREDUCE(Data.BLOCK, "a sum of longs"),
    SCAN(Data.BLOCK, "a running sum of longs"),
    EXSCAN(Data.BLOCK, "an exclusive running sum of longs"),
    GATHER(Data.BLOCK_PER_PE, "the size is each member's block"),
    SCATTER(Data.BLOCK_PER_PE, "the size is each member's block"),
    ALLGATHER(Data.BLOCK_PER_PE, "the size is each member's block"),
    CONCAT(Data.BLOCK_PER_PE, "the size is each member's block"),
    ALLTOALL(Data.BLOCK_PER_PE, "the size is each pair's block"),
    ALLTOALLV(Data.BLOCK_PER_PE, "allToAll with counts; the size is each pair's block");

    /** What a test moves. */
    enum Data {
        NONE,
        WORD,
        BLOCK,
        BLOCK_PER_PE
    }

    final Data data;
    final String description;

    Benchmark(Data data, String description) {
        this.data = data;
        this.description = description;
    }

    /** The sizes that it is run at, given those that the user wants. */
    List<Long> sizes(List<Long> wanted) {
        return switch (data) {
            case NONE -> List.of(0L);
            case WORD -> List.of((long) Long.BYTES);
            case BLOCK, BLOCK_PER_PE -> wanted;
        };
    }

    /**
     * Returns what does the operation a given number of times and completes it.
     *
     * @param count the elements in a block
     */
    LongConsumer batch(Shmem shmem, Operands operands, long count) {
        Team world = shmem.world();
        Span<long[]> destination = operands.destination;
        Span<long[]> source = operands.source;
        Span<long[]> to = destination.slice(0, count);
        Span<long[]> from = source.slice(0, count);
        long[] counts = new long[world.size()];
        Arrays.fill(counts, count);
        return switch (this) {
            case PUT, GET, ADD, FETCH_ADD, COMPARE_SWAP -> {
                RemoteLongs remote = operands.target().on(shmem.nPes() - 1);
                yield shmem.myPe() == 0 ? oneSided(shmem, remote, from) : _ -> {};
            }
            case PING_PONG, SEND -> world.size() == 1 ? exchange(world, to, from) : messages(world, to, from);
            case EXCHANGE -> exchange(world, to, from);
            case BARRIER -> repeat(shmem::barrier);
            case SYNC -> repeat(world::sync);
            case BROADCAST -> repeat(() -> world.broadcast(to, 0));
            case REDUCE -> repeat(() -> world.reduce(to, from, Op.SUM, 0));
            case ALLREDUCE -> repeat(() -> world.allReduce(to, from, Op.SUM));
            case SCAN -> repeat(() -> world.scan(to, from, Op.SUM));
            case EXSCAN -> repeat(() -> world.exclusiveScan(to, from, Op.SUM));
            case GATHER -> repeat(() -> world.gather(destination, from, 0));
            case SCATTER -> repeat(() -> world.scatter(to, source, 0));
            case ALLGATHER -> repeat(() -> world.allGather(destination, from));
            case CONCAT -> repeat(() -> world.concat(destination, from));
            case ALLTOALL -> repeat(() -> world.allToAll(destination, source));
            case ALLTOALLV -> repeat(() -> world.allToAll(destination, source, counts));
        };
    }

    // Each has a loop of its own: a call through a shared one would cost as much as an operation on mapped memory.
    private LongConsumer oneSided(Shmem shmem, RemoteLongs remote, Span<long[]> local) {
        return switch (this) {
            case PUT ->
                times -> {
                    for (long i = 0; i < times; i++) {
                        remote.putAsync(0, local);
                    }
                    shmem.quiet();
                };
            case GET ->
                times -> {
                    for (long i = 0; i < times; i++) {
                        remote.getAsync(0, local);
                    }
                    shmem.quiet();
                };
            case ADD ->
                times -> {
                    for (long i = 0; i < times; i++) {
                        remote.add(0, 1);
                    }
                    shmem.quiet();
                };
            case FETCH_ADD ->
                times -> {
                    for (long i = 0; i < times; i++) {
                        remote.getAndAdd(0, 1);
                    }
                };
            case COMPARE_SWAP ->
                times -> {
                    for (long i = 0; i < times; i++) {
                        remote.compareAndExchange(0, i, i + 1);
                    }
                };
            default -> throw new IllegalStateException(this + " is not one-sided");
        };
    }

    private LongConsumer messages(Team world, Span<long[]> to, Span<long[]> from) {
        int last = world.size() - 1;
        if (world.rank() != 0 && world.rank() != last) {
            return _ -> {};
        }
        boolean isFirst = world.rank() == 0;
        Span<long[]> reply = this == PING_PONG ? from : from.slice(0, 0);
        Runnable there = isFirst ? () -> world.send(last, 0, from) : () -> world.receive(0, 0, to);
        Runnable back = isFirst ? () -> world.receive(last, 0, to) : () -> world.send(0, 0, reply);
        if (this == SEND) {
            return repeat(there).andThen(_ -> back.run());
        }
        return repeat(() -> {
            there.run();
            back.run();
        });
    }

    /** A lone PE's messages go this way too, since a long send to itself would wait for its own receive. */
    private static LongConsumer exchange(Team world, Span<long[]> to, Span<long[]> from) {
        int next = (world.rank() + 1) % world.size();
        int previous = Math.floorMod(world.rank() - 1, world.size());
        return repeat(() -> world.sendReceive(next, from, previous, to, 0));
    }

    private static LongConsumer repeat(Runnable operation) {
        return times -> {
            for (long i = 0; i < times; i++) {
                operation.run();
            }
        };
    }

    /** The name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
