package org.jmca.bcol.sm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jmca.fixtures.FakeJob;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.Test;

/** A group's members on one thread. A seed decides who goes on next, so some run as far ahead as they can. */
@Test(timeOut = 60_000)
public class SmGroupTest {
    private static final Reduction SUM = new Reduction(ElementType.INT, Operator.SUM);
    private static final int HEAP_BYTES = 64 << 20;

    private FakeJob job;
    private Random random;
    private List<Group> groups;
    private List<Deque<Supplier<Step>>> scripts;
    private final List<Runnable> checks = new ArrayList<>();
    private long heapUsed;

    @AfterMethod
    public void closeJob() {
        job.close();
        checks.clear();
    }

    public void stepsBackToBackAgreeWithTheModelInEveryMixOfMemory() {
        for (int size : new int[] {2, 3, 5, 9}) {
            start(size, size == 3 ? "128k" : "2k");
            for (int count : new int[] {0, 1, 130, 1100, 4200}) {
                heapUsed = 0;
                reductions(count);
                copies(count);
                runScripts();
            }
            closeJob();
        }
    }

    public void aGroupWithOnlyTheFirstSpisMethodsGetsTheRestFromTheirDefaults() {
        start(3, "2k");
        groups = groups.stream().map(SmGroupTest::withDefaults).toList();
        for (int count : new int[] {0, 1, 700}) {
            reductions(count);
            copies(count);
            runScripts();
        }
    }

    private static Group withDefaults(Group group) {
        return (Group) Proxy.newProxyInstance(
                Group.class.getClassLoader(),
                new Class<?>[] {Group.class},
                (proxy, method, arguments) -> method.isDefault()
                        ? InvocationHandler.invokeDefault(proxy, method, arguments)
                        : method.invoke(group, arguments));
    }

    public void littleDataIsDoneAsSoonAsAllHaveArrived() {
        start(4, "128k");
        List<MemorySegment> sums = new ArrayList<>();
        List<Step> steps = new ArrayList<>();
        for (int member = 0; member < 4; member++) {
            Group group = groups.get(member);
            MemorySegment data = memory(member, filled(256, member));
            sums.add(data);
            steps.add(group.exchange(envelope(member, 1), () -> group.allReduce(data, data, SUM)));
            assertThat(steps.getLast().advance()).isEqualTo(member < 3 ? Step.State.WAITING : Step.State.DONE);
            job.settle();
        }
        assertThat(steps.subList(0, 3)).extracting(Step::advance).containsOnly(Step.State.DONE);
        assertThat(sums).allSatisfy(sum -> assertThat(sum.toArray(JAVA_INT)).containsOnly(6));
    }

    public void aMismatchWritesNothingAndLeavesTheGroupUsable() {
        start(3, "2k");
        for (int member = 0; member < 3; member++) {
            Group group = groups.get(member);
            Envelope envelope = envelope(member, member);
            MemorySegment data = expect(member, filled(5000, 7)).copyFrom(MemorySegment.ofArray(filled(5000, 7)));
            Supplier<Step> step = member == 1 ? () -> group.broadcast(data, 1) : () -> group.allReduce(data, data, SUM);
            scripts.get(member)
                    .add(member == 0 ? () -> group.exchange(envelope) : () -> group.exchange(envelope, step));
            checks.add(() -> assertThat(envelope.mismatch()).isNotNull());
        }
        reductions(700);
        runScripts();
    }

    public void nobodyEndsAStepThatHasReadTheMemoryOfAMemberThatGaveUp() {
        start(2, "128k");
        Step root = groups.get(0).broadcast(job.pe(0).heap.segment(0).asSlice(0, 8192), 0);
        Step receiver = groups.get(1).broadcast(MemorySegment.ofArray(new byte[8192]), 0);
        root.advance();
        job.settle();
        assertThat(receiver.advance()).isEqualTo(Step.State.WORKED);
        assertThat(root.advance()).isEqualTo(Step.State.WORKED);
        groups.get(0).abandon();
        assertThat(receiver.advance()).isEqualTo(Step.State.WAITING);
    }

    public void itServesOnlyPesThatMapEachOther() {
        job = FakeJob.of(3, pe -> pe / 2);
        Collectives first = job.start(SmCollectivesComponent::new).getFirst();
        assertThat(first.serves(List.of(0, 1))).isTrue();
        assertThat(first.serves(List.of(0, 2))).isFalse();
    }

    private void reductions(int count) {
        int size = groups.size();
        int root = random.nextInt(size);
        int[][] values = perMember(count * size);
        for (int i = 0; i < size; i++) {
            int me = i;
            int[] total = sum(values, size);
            MemorySegment source = memory(me, values[me]);
            MemorySegment inPlace = expect(me, total).copyFrom(source);
            MemorySegment atRoot = me == root ? expect(me, total) : MemorySegment.NULL;
            MemorySegment share = expect(me, Arrays.copyOfRange(total, me * count, (me + 1) * count));
            MemorySegment upTo = expect(me, sum(values, me + 1));
            MemorySegment before =
                    me == 0 ? memory(me, total) : expect(me, sum(values, me)).copyFrom(source);
            add(me, group -> group.allReduce(inPlace, inPlace, SUM));
            add(me, group -> group.reduce(atRoot, source, SUM, root));
            add(me, group -> group.reduceScatter(share, source, SUM, me));
            add(me, group -> group.scan(upTo, source, SUM, true));
            add(me, group -> group.scan(before, me == 0 ? source : before, SUM, false));
        }
    }

    private void copies(int count) {
        int size = groups.size();
        int root = random.nextInt(size);
        int[][] blocks = perMember(count);
        int[][] rows = perMember(count * size);
        long[] sizes = new long[size];
        Arrays.fill(sizes, (long) count * Integer.BYTES);
        int[] all = Arrays.stream(blocks).flatMapToInt(Arrays::stream).toArray();
        for (int i = 0; i < size; i++) {
            int me = i;
            MemorySegment block = memory(me, blocks[me]);
            MemorySegment copy = me == root ? block : expect(me, blocks[root]);
            MemorySegment gathered = me == root ? expect(me, all) : MemorySegment.NULL;
            MemorySegment dealt = expect(me, blocks[me]);
            MemorySegment everywhere = expect(me, all);
            MemorySegment row = memory(me, rows[me]);
            MemorySegment column = expect(
                    me,
                    Arrays.stream(rows)
                            .flatMapToInt(other -> Arrays.stream(other, me * count, (me + 1) * count))
                            .toArray());
            add(me, group -> group.broadcast(copy, root));
            add(me, group -> group.gather(gathered, block, root));
            add(me, group -> group.scatter(dealt, gathered, root));
            add(me, group -> group.allGather(everywhere, block, sizes));
            add(me, group -> group.evenAllToAll(column, row, sizes));
        }
    }

    /** Every other step opens with an exchange. */
    private void add(int member, Function<Group, Step> step) {
        Group group = groups.get(member);
        Deque<Supplier<Step>> script = scripts.get(member);
        script.add(
                script.size() % 2 == 0
                        ? () -> group.exchange(envelope(member, 1), () -> step.apply(group))
                        : () -> step.apply(group));
    }

    private void start(int size, String stageSize) {
        job = FakeJob.onOneHost(size).set("bcol_sm_stage_size", stageSize);
        job.pes().forEach(pe -> pe.heap.add(0, HEAP_BYTES));
        random = new Random(size);
        List<Integer> pes = IntStream.range(0, size).boxed().toList();
        groups = job.start(SmCollectivesComponent::new).stream()
                .map(module -> module.join(1, pes))
                .toList();
        scripts =
                pes.stream().<Deque<Supplier<Step>>>map(_ -> new ArrayDeque<>()).toList();
        heapUsed = 0;
    }

    private void runScripts() {
        Step[] current = new Step[groups.size()];
        job.until(
                () -> scripts.stream().allMatch(Deque::isEmpty)
                        && Arrays.stream(current).allMatch(Objects::isNull),
                () -> {
                    int member = random.nextInt(current.length);
                    if (current[member] == null && !scripts.get(member).isEmpty()) {
                        current[member] = scripts.get(member).remove().get();
                    }
                    if (current[member] != null && current[member].advance() == Step.State.DONE) {
                        current[member] = null;
                    }
                    job.step();
                    return true;
                });
        checks.forEach(Runnable::run);
        checks.clear();
    }

    private MemorySegment expect(int member, int[] values) {
        MemorySegment destination = memory(member, filled(values.length, -1));
        checks.add(() -> assertThat(destination.mismatch(MemorySegment.ofArray(values)))
                .as("the first wrong byte of %d ints on member %d of %d", values.length, member, groups.size())
                .isEqualTo(-1));
        return destination;
    }

    /** A Java array or symmetric memory. */
    private MemorySegment memory(int member, int[] values) {
        MemorySegment array = MemorySegment.ofArray(values.clone());
        if (random.nextBoolean()) {
            return array;
        }
        heapUsed += array.byteSize();
        return job.pe(member)
                .heap
                .segment(0)
                .asSlice(heapUsed - array.byteSize(), array.byteSize())
                .copyFrom(array);
    }

    private int[][] perMember(int count) {
        return groups.stream().map(_ -> random.ints(count).toArray()).toArray(int[][]::new);
    }

    private static int[] sum(int[][] values, int members) {
        int[] sum = new int[values[0].length];
        for (int member = 0; member < members; member++) {
            int[] term = values[member];
            Arrays.setAll(sum, at -> sum[at] + term[at]);
        }
        return sum;
    }

    private static int[] filled(int count, int value) {
        int[] values = new int[count];
        Arrays.fill(values, value);
        return values;
    }

    private static Envelope envelope(int member, long call) {
        Envelope envelope = new Envelope();
        envelope.begin(call, 0, member, SUM);
        return envelope;
    }
}
