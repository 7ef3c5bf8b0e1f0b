package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertNull;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reducer;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.testng.annotations.Test;

/** The contract of a bcol component. It must serve every subset of the PEs of {@link #job}. */
public abstract class CollectivesContract extends ComponentContract<Collectives> {
    private static final int PES = 5;
    private static final List<Integer> ORDER = List.of(3, 0, 4, 1, 2);
    private static final List<Integer> SIZES = List.of(0, 8, 1000, 20_008, 300_000);
    private static final Reduction SUM = new Reduction(ElementType.LONG, Operator.SUM);
    private static final List<Reduction> REDUCTIONS =
            List.of(SUM, new Reduction(ElementType.INT, Operator.MAX), new Reduction(ElementType.BYTE, Operator.XOR));

    /** For subclasses. */
    protected CollectivesContract() {}

    private interface SizedCheck {
        void run(Member member, int bytes, int root);
    }

    /** Each member's envelope enters once, by an exchange or a fan-in and fan-out, and a mismatch reaches all. */
    @Test
    public void mergesEnvelopes() {
        inGroupsOfEverySize(member -> {
            for (int round = 0; round < 40; round++) {
                boolean mismatched = round % 5 == 4;
                Envelope envelope = new Envelope();
                envelope.begin(round, mismatched && member.index == round % member.size ? 1 : 0, member.index, SUM);
                if (member.index != 1) {
                    envelope.carry(round % 3 == 0 ? Envelope.MAX_PAYLOAD : 8);
                    envelope.payload().copyFrom(MemorySegment.ofArray(new long[] {1L << (8 * member.index)}));
                }
                merge(member, envelope, round % 2 == 0);
                if (mismatched) {
                    assertNotNull(envelope.mismatch(), "the other call");
                } else {
                    assertNull(envelope.mismatch(), "the other call");
                    assertEquals(envelope.word(), 0x0101010001L & ~(-1L << (8 * member.size)), "the merged payload");
                }
            }
        });
    }

    private static void merge(Member member, Envelope envelope, boolean byExchange) {
        if (byExchange) {
            member.finish(member.group.exchange(envelope));
        } else {
            member.finish(member.group.fanIn(envelope));
            member.finish(member.group.fanOut(envelope));
        }
    }

    /** Broadcast, gather and scatter move the right bytes for every root and size. */
    @Test
    public void copiesToAndFromARoot() {
        atEverySize((member, bytes, root) -> {
            boolean isRoot = member.index == root;
            MemorySegment data = Pe.bytes(member.index, bytes);
            member.finish(member.group.broadcast(data, root));
            Pe.assertSameBytes(data, Pe.bytes(root, bytes), "a broadcast");

            MemorySegment all = Pe.bytes(~root, isRoot ? (long) bytes * member.size : 0);
            MemorySegment mine = Pe.bytes(member.index, bytes);
            finishWith(mine, member, member.group.gather(all, mine, root));
            if (isRoot) {
                Pe.assertSameBytes(all, member.joined(other -> Pe.bytes(other, bytes)), "a gather");
            }
            finishWith(all, member, member.group.scatter(mine, all, root));
            Pe.assertSameBytes(mine, Pe.bytes(member.index, bytes), "a scatter");
        });
    }

    /** All-gather and all-to-all move blocks of different sizes, empty ones too. */
    @Test
    public void copiesAmongAll() {
        atEverySize((member, bytes, root) -> {
            IntFunction<MemorySegment> own = other -> block(other, root, bytes);
            MemorySegment mine = own.apply(member.index);
            MemorySegment all = member.joined(own).fill((byte) 0);
            finishWith(mine, member, member.group.allGather(all, mine, sizes(member, own)));
            Pe.assertSameBytes(all, member.joined(own), "an all-gather");

            IntFunction<MemorySegment> to = other -> block(member.index, other, bytes);
            IntFunction<MemorySegment> from = other -> block(other, member.index, bytes);
            MemorySegment source = member.joined(to);
            MemorySegment received = member.joined(from).fill((byte) 0);
            finishWith(source, member, member.group.allToAll(received, source, sizes(member, to), sizes(member, from)));
            Pe.assertSameBytes(received, member.joined(from), "an all-to-all");
        });
    }

    private static MemorySegment block(int sender, int receiver, int bytes) {
        return Pe.bytes(sender * PES + receiver, (long) bytes * ((sender + 2 * receiver) % 4) / 3);
    }

    private static long[] sizes(Member member, IntFunction<MemorySegment> blockOf) {
        return IntStream.range(0, member.size)
                .mapToLong(i -> blockOf.apply(i).byteSize())
                .toArray();
    }

    /** Reductions and scans agree with a sequential model, in place too. */
    @Test
    public void reduces() {
        atEverySize((member, bytes, root) -> {
            Reduction reduction = REDUCTIONS.get((root + member.size) % REDUCTIONS.size());
            for (int kind = 0; kind < 4; kind++) {
                MemorySegment source = Pe.bytes(member.index, bytes);
                MemorySegment result = (kind + root + member.index) % 2 == 0 ? source : Pe.bytes(~root, bytes);
                int members = switch (kind) {
                    case 0 -> member.size;
                    case 1 -> member.index == root ? member.size : 0;
                    default -> member.index + kind - 2;
                };
                member.finish(
                        switch (kind) {
                            case 0 -> member.group.allReduce(result, source, reduction);
                            case 1 ->
                                member.group.reduce(members > 0 ? result : MemorySegment.NULL, source, reduction, root);
                            default -> member.group.scan(result, source, reduction, kind == 3);
                        });
                if (members > 0) {
                    String what = List.of("allReduce", "reduce", "exclusive scan", "inclusive scan")
                            .get(kind);
                    Pe.assertSameBytes(result, fold(reduction, members, bytes), what + " by " + reduction);
                }
                source.fill((byte) 0);
            }
        });
    }

    /** Each member gets its block of the combination, and an even all-to-all is an all-to-all. */
    @Test
    public void dealsEqualBlocks() {
        atEverySize((member, bytes, root) -> {
            Reduction reduction = REDUCTIONS.get(root % REDUCTIONS.size());
            int block = bytes / 16 * 8;
            int all = block * member.size;
            MemorySegment source = Pe.bytes(member.index, all);
            MemorySegment mine = Pe.bytes(~root, block);
            finishWith(source, member, member.group.reduceScatter(mine, source, reduction, member.index));
            Pe.assertSameBytes(
                    mine,
                    fold(reduction, member.size, all).asSlice((long) member.index * block, block),
                    "a reduce-scatter");

            source = Pe.bytes(member.index, all);
            MemorySegment received = Pe.bytes(~root, all);
            finishWith(source, member, member.group.evenAllToAll(received, source, sizes(member, _ -> mine)));
            Pe.assertSameBytes(
                    received,
                    member.joined(other -> Pe.bytes(other, all).asSlice((long) member.index * block, block)),
                    "an even all-to-all");
        });
    }

    /** Data that is started with its exchange arrives if the calls match. Otherwise no memory changes. */
    @Test
    public void movesDataWithItsExchange() {
        atEverySize((member, bytes, odd) -> {
            for (boolean mismatched : List.of(true, false, true, true, false)) {
                boolean differs = mismatched && member.index == odd;
                Envelope envelope = new Envelope();
                envelope.begin(differs ? 1 : 0, 0, member.index, SUM);
                MemorySegment guarded = Pe.bytes(member.index, bytes + 8);
                MemorySegment data = guarded.asSlice(0, bytes).copyFrom(Pe.bytes(member.index, bytes));
                Group group = member.group;
                member.finish(group.exchange(
                        envelope, () -> differs ? group.broadcast(guarded, odd) : group.allReduce(data, data, SUM)));
                assertEquals(envelope.mismatch() != null, mismatched, "whether there is a mismatch");
                Pe.assertSameBytes(
                        guarded.asSlice(bytes),
                        Pe.bytes(member.index, bytes + 8).asSlice(bytes),
                        "what follows the destination");
                MemorySegment expected = mismatched ? Pe.bytes(member.index, bytes) : fold(SUM, member.size, bytes);
                Pe.assertSameBytes(data, expected, "an allReduce with its exchange");
            }
        });
    }

    /** Nothing reaches the destination of a step that was abandoned, though its data is sent afterwards. */
    @Test
    public void leavesAbandonedMemoryAlone() {
        run(2, pe -> {
            try (Member member = new Member(pe, 0, List.of(0, 1));
                    Member other = new Member(pe, 1, List.of(0, 1))) {
                merge(member, opening(member), true);
                MemorySegment data = Pe.bytes(member.index, 1000);
                if (member.index == 1) {
                    member.group.broadcast(data, 0).advance();
                    member.group.abandon();
                }
                merge(other, opening(other), true);
                if (member.index == 0) {
                    member.group.broadcast(data, 0).advance();
                    member.group.abandon();
                }
                merge(other, opening(other), true);
                Pe.assertSameBytes(data, Pe.bytes(member.index, 1000), "the memory of an abandoned step");
            }
        });
    }

    private static MemorySegment fold(Reduction reduction, int members, int bytes) {
        Reducer reducer = new Reducer();
        MemorySegment result = Pe.bytes(0, bytes);
        for (int member = 1; member < members; member++) {
            reducer.combine(reduction, result, 0, result, 0, Pe.bytes(member, bytes), 0, bytes);
        }
        return result;
    }

    /** Every member gets the same floating-point bits, and so does a repetition. */
    @Test
    public void roundsAlikeEverywhere() {
        Map<List<Integer>, MemorySegment> firstResults = new ConcurrentHashMap<>();
        atEverySize((member, bytes, _) -> {
            for (int repetition = 0; repetition < 2; repetition++) {
                MemorySegment sum = MemorySegment.ofArray(new SplittableRandom(member.index)
                        .doubles(bytes / 8, -1e9, 1e9)
                        .toArray());
                member.finish(member.group.allReduce(sum, sum, new Reduction(ElementType.DOUBLE, Operator.SUM)));
                MemorySegment first = firstResults.computeIfAbsent(List.of(member.size, bytes), _ -> sum);
                Pe.assertSameBytes(sum, first, "a sum of doubles beside another member's");
            }
        });
    }

    /** Steps of two groups may be under way at once, started in a different order on each member. */
    @Test
    public void keepsGroupsApart() {
        run(PES, pe -> {
            try (Member first = new Member(pe, 0, ORDER);
                    Member second = new Member(pe, 1, ORDER)) {
                for (int bytes : SIZES) {
                    merge(first, opening(first), true);
                    merge(second, opening(second), true);
                    List<MemorySegment> data = List.of(Pe.bytes(first.index, bytes), Pe.bytes(~second.index, bytes));
                    List<Step> steps = new ArrayList<>();
                    for (int i : List.of(pe.me % 2, 1 - pe.me % 2)) {
                        steps.add((i == 0 ? first : second).group.broadcast(data.get(i), 2));
                    }
                    first.finish(() -> {
                        steps.removeIf(step -> step.advance() == Step.State.DONE);
                        return steps.isEmpty() ? Step.State.DONE : Step.State.WAITING;
                    });
                    Pe.assertSameBytes(data.get(0), Pe.bytes(2, bytes), "the first group's broadcast");
                    Pe.assertSameBytes(data.get(1), Pe.bytes(~2, bytes), "the second group's broadcast");
                }
            }
        });
    }

    private static Envelope opening(Member member) {
        Envelope envelope = new Envelope();
        envelope.begin(0, 0, member.index, SUM);
        return envelope;
    }

    /** A source is free when the step is done. */
    private static void finishWith(MemorySegment source, Member member, Step step) {
        member.finish(step);
        source.fill((byte) 0);
    }

    private void atEverySize(SizedCheck check) {
        inGroupsOfEverySize(member -> {
            for (int i = 0; i < SIZES.size(); i++) {
                merge(member, opening(member), true);
                check.run(member, SIZES.get(i), i % member.size);
            }
        });
    }

    /** Members join without waiting for each other, so some are steps ahead. */
    private void inGroupsOfEverySize(Consumer<Member> check) {
        run(PES, pe -> {
            for (int size = 2; size <= PES; size++) {
                if (ORDER.indexOf(pe.me) < size) {
                    try (Member member = new Member(pe, size, ORDER.subList(0, size))) {
                        check.accept(member);
                    }
                }
            }
        });
    }
}
