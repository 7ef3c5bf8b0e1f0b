package org.jmca.bcol.iboffload.engine;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;

/** Gives a team steps on random ints, in memory of random kinds, and compares the results with a sequential model. */
final class Script {
    static final Reduction SUM = new Reduction(ElementType.INT, Operator.SUM);

    private final Cluster cluster;
    private final List<Cluster.Member> team;
    private final Random random;
    private final int size;
    private final List<Runnable> checks = new ArrayList<>();

    Script(Cluster cluster, List<Cluster.Member> team) {
        this.cluster = cluster;
        this.team = team;
        random = cluster.random;
        size = team.size();
    }

    void check() {
        checks.forEach(Runnable::run);
    }

    /** Adds the step of the parameter {@code NAME_algorithm}. */
    Script add(String name, int count) {
        switch (name) {
            case "barrier" -> exchange();
            case "broadcast" -> broadcast(count);
            case "allreduce" -> allReduce(count);
            case "reduce" -> reduce(count);
            case "scan" -> {
                scan(count, true);
                scan(count, false);
            }
            case "gather" -> {
                gather(count);
                scatter(count);
            }
            case "allgather" -> allGather(count);
            case "alltoall" -> allToAll(count);
            default -> throw new IllegalArgumentException(name);
        }
        return this;
    }

    Script addAll(int count) {
        for (String name :
                List.of("barrier", "broadcast", "allreduce", "reduce", "scan", "gather", "allgather", "alltoall")) {
            add(name, count);
        }
        return this;
    }

    /** Each envelope has a bit of its own, and a sum shows whether it entered exactly once. */
    private void exchange() {
        boolean fans = random.nextBoolean();
        for (int i = 0; i < size; i++) {
            Envelope envelope = new Envelope();
            envelope.begin(7, 7, i, new Reduction(ElementType.LONG, Operator.SUM));
            envelope.carryWord(1L << i);
            team.get(i).then(group -> group.exchange(envelope));
            if (fans) {
                team.get(i).then(group -> group.fanIn(envelope));
                team.get(i).then(group -> group.fanOut(envelope));
            }
            long all = ((1L << size) - 1) * (fans ? size : 1);
            checks.add(() -> assertThat(envelope.word()).as("%s", cluster).isEqualTo(all));
        }
    }

    private void broadcast(int count) {
        int root = random.nextInt(size);
        int[] values = values(count);
        for (int i = 0; i < size; i++) {
            MemorySegment data = i == root ? memory(values).asReadOnly() : expect("broadcast", values);
            team.get(i).then(group -> group.broadcast(data, root));
        }
    }

    private void allReduce(int count) {
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = expect("allReduce", sum(values, size));
            MemorySegment source = source(values[i], destination);
            team.get(i).then(group -> group.allReduce(destination, source, SUM));
        }
    }

    private void reduce(int count) {
        int root = random.nextInt(size);
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = i == root ? expect("reduce", sum(values, size)) : MemorySegment.NULL;
            MemorySegment source = source(values[i], destination);
            team.get(i).then(group -> group.reduce(destination, source, SUM, root));
        }
    }

    private void scan(int count, boolean inclusive) {
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            int members = inclusive ? i + 1 : i;
            MemorySegment destination = members == 0 ? memory(values[i]) : expect("scan", sum(values, members));
            MemorySegment source = source(values[i], destination);
            team.get(i).then(group -> group.scan(destination, source, SUM, inclusive));
        }
    }

    private void gather(int count) {
        int root = random.nextInt(size);
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = i == root ? expect("gather", concat(values)) : MemorySegment.NULL;
            MemorySegment source = memory(values[i]).asReadOnly();
            team.get(i).then(group -> group.gather(destination, source, root));
        }
    }

    private void scatter(int count) {
        int root = random.nextInt(size);
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = expect("scatter", values[i]);
            MemorySegment source = i == root ? memory(concat(values)).asReadOnly() : MemorySegment.NULL;
            team.get(i).then(group -> group.scatter(destination, source, root));
        }
    }

    private void allGather(int count) {
        int[][] values = uneven(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = expect("allGather", concat(values));
            MemorySegment source = memory(values[i]).asReadOnly();
            team.get(i).then(group -> group.allGather(destination, source, sizes(values)));
        }
    }

    private void allToAll(int count) {
        int[][][] values = IntStream.range(0, size).mapToObj(i -> uneven(count)).toArray(int[][][]::new);
        for (int i = 0; i < size; i++) {
            int me = i;
            int[][] incoming = Arrays.stream(values).map(blocks -> blocks[me]).toArray(int[][]::new);
            MemorySegment destination = expect("allToAll", concat(incoming));
            MemorySegment source = memory(concat(values[i])).asReadOnly();
            team.get(i).then(group -> group.allToAll(destination, source, sizes(values[me]), sizes(incoming)));
        }
    }

    private MemorySegment source(int[] values, MemorySegment destination) {
        boolean inPlace = destination.byteSize() > 0 && random.nextBoolean();
        return inPlace ? destination.copyFrom(memory(values)) : memory(values).asReadOnly();
    }

    private MemorySegment expect(String step, int[] values) {
        MemorySegment destination = memory(values(values.length));
        checks.add(() -> assertThat(destination.mismatch(MemorySegment.ofArray(values)))
                .as("the first wrong byte of %s on %d ints with %s", step, values.length, cluster)
                .isEqualTo(-1));
        return destination;
    }

    private MemorySegment memory(int[] values) {
        return random.nextBoolean()
                ? MemorySegment.ofArray(values.clone())
                : Arena.ofAuto().allocateFrom(JAVA_INT, values);
    }

    private int[] values(int count) {
        return random.ints(count).toArray();
    }

    private int[][] perMember(int count) {
        return IntStream.range(0, size).mapToObj(i -> values(count)).toArray(int[][]::new);
    }

    private int[][] uneven(int most) {
        return IntStream.range(0, size)
                .mapToObj(i -> values(random.nextInt(4) == 0 ? 0 : most - random.nextInt(most / 2 + 1)))
                .toArray(int[][]::new);
    }

    private static int[] sum(int[][] values, int members) {
        int[] sum = new int[values[0].length];
        for (int i = 0; i < members; i++) {
            int[] term = values[i];
            Arrays.setAll(sum, at -> sum[at] + term[at]);
        }
        return sum;
    }

    private static int[] concat(int[][] values) {
        return Arrays.stream(values).flatMapToInt(Arrays::stream).toArray();
    }

    private static long[] sizes(int[][] values) {
        return Arrays.stream(values)
                .mapToLong(block -> (long) Integer.BYTES * block.length)
                .toArray();
    }
}
