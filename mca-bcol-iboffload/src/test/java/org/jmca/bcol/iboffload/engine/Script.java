package org.jmca.bcol.iboffload.engine;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;

/** Gives a team steps on random ints, in memory of random kinds, and compares the results with a sequential model. */
final class Script {
    static final Reduction SUM = new Reduction(ElementType.INT, Operator.SUM);

    private final Cluster cluster;
    private final List<Cluster.Member> team;
    private final Random random;
    private final int size;
    private boolean opening;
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

    /** From now on, each data step runs beside an exchange. */
    Script besideExchanges() {
        opening = true;
        return this;
    }

    /** Adds a collective in which one member, and by chance others, make another call than the rest. */
    Script addMismatch(int count) {
        int odd = random.nextInt(size);
        int usual = random.nextInt(4);
        for (int i = 0; i < size; i++) {
            int call = i == odd
                    ? (usual + 1) % 4
                    : i == (odd + 1) % size || random.nextBoolean() ? usual : random.nextInt(4);
            Envelope envelope = new Envelope();
            envelope.begin(call, 0, i, SUM);
            int[] values = values(3 * count + 3);
            MemorySegment guarded = memory(values);
            MemorySegment data = guarded.asSlice(4L * count, 4L * (call == 3 ? count + 1 : count));
            team.get(i).then(group -> switch (call) {
                case 0 -> group.exchange(envelope);
                case 1 -> group.exchange(envelope, () -> group.broadcast(data, 0));
                default -> group.exchange(envelope, () -> group.allReduce(data, data, SUM));
            });
            checks.add(() -> {
                assertThat(envelope.mismatch()).as("%s", cluster).isNotNull();
                assertThat(guarded.mismatch(MemorySegment.ofArray(values)))
                        .as("a changed byte with %s", cluster)
                        .isEqualTo(-1);
            });
        }
        return this;
    }

    /** Adds the step of the parameter {@code NAME_algorithm}. */
    Script add(String name, int count) {
        switch (name) {
            case "barrier" -> exchange();
            case "broadcast" -> broadcast(count);
            case "allreduce" -> allReduce(count);
            case "reduce" -> {
                reduce(count);
                reduceScatter(count);
            }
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
            start(i, group -> group.broadcast(data, root));
        }
    }

    private void allReduce(int count) {
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = expect("allReduce", sum(values, size));
            MemorySegment source = source(values[i], destination);
            start(i, group -> group.allReduce(destination, source, SUM));
        }
    }

    private void reduce(int count) {
        int root = random.nextInt(size);
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = i == root ? expect("reduce", sum(values, size)) : MemorySegment.NULL;
            MemorySegment source = source(values[i], destination);
            start(i, group -> group.reduce(destination, source, SUM, root));
        }
    }

    private void reduceScatter(int count) {
        int[][] values = perMember(count * size);
        int[] total = sum(values, size);
        for (int i = 0; i < size; i++) {
            int me = i;
            MemorySegment destination = expect("reduceScatter", Arrays.copyOfRange(total, i * count, (i + 1) * count));
            MemorySegment source = memory(values[i]).asReadOnly();
            start(i, group -> group.reduceScatter(destination, source, SUM, me));
        }
    }

    private void scan(int count, boolean inclusive) {
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            int members = inclusive ? i + 1 : i;
            MemorySegment destination = members == 0 ? memory(values[i]) : expect("scan", sum(values, members));
            MemorySegment source = source(values[i], destination);
            start(i, group -> group.scan(destination, source, SUM, inclusive));
        }
    }

    private void gather(int count) {
        int root = random.nextInt(size);
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = i == root ? expect("gather", concat(values)) : MemorySegment.NULL;
            MemorySegment source = memory(values[i]).asReadOnly();
            start(i, group -> group.gather(destination, source, root));
        }
    }

    private void scatter(int count) {
        int root = random.nextInt(size);
        int[][] values = perMember(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = expect("scatter", values[i]);
            MemorySegment source = i == root ? memory(concat(values)).asReadOnly() : MemorySegment.NULL;
            start(i, group -> group.scatter(destination, source, root));
        }
    }

    private void allGather(int count) {
        int[][] values = uneven(count);
        for (int i = 0; i < size; i++) {
            MemorySegment destination = expect("allGather", concat(values));
            MemorySegment source = memory(values[i]).asReadOnly();
            start(i, group -> group.allGather(destination, source, sizes(values)));
        }
    }

    private void allToAll(int count) {
        int[][][] values = IntStream.range(0, size).mapToObj(i -> uneven(count)).toArray(int[][][]::new);
        for (int i = 0; i < size; i++) {
            int me = i;
            int[][] incoming = Arrays.stream(values).map(blocks -> blocks[me]).toArray(int[][]::new);
            MemorySegment destination = expect("allToAll", concat(incoming));
            MemorySegment source = memory(concat(values[i])).asReadOnly();
            start(i, group -> group.allToAll(destination, source, sizes(values[me]), sizes(incoming)));
        }
    }

    private void start(int member, Function<Group, Step> step) {
        team.get(member).then(opening ? group -> group.exchange(new Envelope(), () -> step.apply(group)) : step);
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
