package org.jmca.testkit.semantics.collective;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleBinaryOperator;
import org.jmca.shmem.Extreme;
import org.jmca.shmem.Op;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Buffers;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Type;

/** Every collective, type and operation, on the world. */
public final class CollectiveChecks {
    private CollectiveChecks() {}

    public static void scalars(Pe pe) {
        for (int round = 0; round < 2 * pe.scale; round++) {
            long seed = pe.common.nextLong();
            for (Op op : Type.LONGS.ops()) {
                long result = pe.world.allReduce(Type.LONGS.operands(op, seed, pe.me, 1)[0], op);
                Expect.equal(result, Type.LONGS.fold(op, seed, pe.count, 1)[0], "the " + op + " of longs");
            }
            for (Op op : Type.DOUBLES.ops()) {
                double mine = Type.DOUBLES.valueOf(Type.DOUBLES.operands(op, seed, pe.me, 1)[0]);
                long result = Type.DOUBLES.bitsOf(pe.world.allReduce(mine, op));
                Expect.equal(result, Type.DOUBLES.fold(op, seed, pe.count, 1)[0], "the " + op + " of doubles");
            }
            for (int trial = 0; trial < 8; trial++) {
                extremes(pe);
            }
        }
    }

    /** Values and indices come from so few that ties are common. */
    private static void extremes(Pe pe) {
        List<Double> values = List.of(
                        -2.5, -1.0, -0.0, 0.0, 3.0, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, Double.NaN)
                .subList(0, pe.common.nextInt(1, 9));
        List<Extreme> all = new ArrayList<>();
        for (int rank = 0; rank < pe.count; rank++) {
            all.add(new Extreme(Pe.pick(pe.common, values), pe.common.nextLong(-1, 2), rank));
        }
        Extreme mine = all.get(pe.me);
        Extreme least = pe.world.minAt(mine.value(), mine.index());
        Extreme greatest = pe.world.maxAt(mine.value(), mine.index());
        Expect.that(least.equals(winner(all, Math::min)), "minAt of " + all + " is not " + least);
        Expect.that(greatest.equals(winner(all, Math::max)), "maxAt of " + all + " is not " + greatest);
    }

    private static Extreme winner(List<Extreme> all, DoubleBinaryOperator better) {
        double best = all.stream().mapToDouble(Extreme::value).reduce(better).orElseThrow();
        return all.stream()
                .filter(entry -> Double.compare(entry.value(), best) == 0)
                .min(Comparator.comparingLong(Extreme::index).thenComparingInt(Extreme::rank))
                .orElseThrow();
    }

    /** Each combination runs inside the opening exchange and past it; then each collective runs at every size. */
    public static void reductions(Pe pe) {
        for (Collective.Kind kind : Collective.REDUCTIONS) {
            for (Type<?> type : Type.ALL) {
                for (Op op : type.ops()) {
                    check(pe, kind, type, op, pe.common.nextInt(8, Pe.INLINE_BYTES + 1));
                    check(pe, kind, type, op, Pe.INLINE_BYTES + 8 + Pe.anySize(pe.common, pe.maxBytes() / 2));
                }
            }
            for (int bytes : pe.sizes()) {
                Type<?> type = Pe.pick(pe.common, Type.ALL);
                check(pe, kind, type, Pe.pick(pe.common, type.ops()), bytes);
            }
        }
    }

    public static void copies(Pe pe) {
        for (Collective.Kind kind : Collective.COPIES) {
            for (Type<?> type : Type.ALL) {
                check(pe, kind, type, Op.SUM, pe.common.nextInt(1, Pe.INLINE_BYTES / 2));
                check(pe, kind, type, Op.SUM, Pe.INLINE_BYTES + 8 + Pe.anySize(pe.common, pe.maxBytes() / 2));
            }
            for (int bytes : pe.sizes()) {
                check(pe, kind, Pe.pick(pe.common, Type.ALL), Op.SUM, bytes);
            }
        }
    }

    private static void check(Pe pe, Collective.Kind kind, Type<?> type, Op op, int bytes) {
        dawdle(pe);
        new Collective<>(pe, pe.world, type, pe.common.nextLong()).check(kind, op, bytes);
    }

    /** Any collective on any team, chosen by numbers that its members share. */
    static void any(Pe pe, Team team, SplittableRandom shared) {
        Type<?> type = Pe.pick(shared, Type.ALL);
        new Collective<>(pe, team, type, shared.nextLong())
                .check(
                        Pe.pick(shared, List.of(Collective.Kind.values())),
                        Pe.pick(shared, type.ops()),
                        Pe.anySize(shared, pe.maxBytes()));
    }

    /** Now and then one member is late. */
    private static void dawdle(Pe pe) {
        if (pe.own.nextInt(8 * pe.count) == 0) {
            LockSupport.parkNanos(200_000);
        }
    }

    /** Sums whose rounding depends on the order: all members get the same bits, whoever is late and on any span. */
    public static void floating(Pe pe) {
        for (int bytes : pe.sizes()) {
            floating(pe, Pe.pick(pe.common, List.<Type<?>>of(Type.DOUBLES, Type.FLOATS)), bytes);
        }
        double mine = pe.own.nextDouble() * Math.pow(10, pe.own.nextInt(12));
        long bits = Double.doubleToRawLongBits(pe.world.allReduce(mine, Op.SUM));
        Expect.equal(pe.world.allReduce(bits, Op.MIN), pe.world.allReduce(bits, Op.MAX), "the least bits of a sum");
    }

    private static <A> void floating(Pe pe, Type<A> type, int bytes) {
        int length = bytes / type.width();
        long seed = pe.common.nextLong();
        long[] mine = type.values(seed, pe.me, length);
        long[][] runs = new long[2][];
        // A long view with gaps is reduced in pieces, which may round differently, so both runs have one or neither.
        List<Buffers.Kind> kinds = pe.own.nextInt(4) == 0 ? List.of(Buffers.Kind.STRIDED) : Buffers.DENSE_KINDS;
        for (int run = 0; run < runs.length; run++) {
            pe.buffers.reset();
            Buffer<A> sum = pe.buffers.make(type, Pe.pick(pe.own, kinds), Buffer.blank(length));
            LockSupport.parkNanos(pe.own.nextInt(100_000));
            pe.world.allReduce(
                    sum.span(),
                    pe.buffers.make(type, Pe.pick(pe.own, kinds), mine).span(),
                    Op.SUM);
            runs[run] = type.read(sum.span());
        }
        String what = "a sum of " + length + " " + type + "s";
        Expect.equal(runs[1], runs[0], what + " when it is repeated");
        long[] first = runs[0].clone();
        pe.world.broadcast(Span.of(first), 0);
        Expect.equal(runs[0], first, what + " beside that of PE 0");

        double[] exact = new double[length];
        for (int member = 0; member < pe.count; member++) {
            long[] theirs = type.values(seed, member, length);
            for (int i = 0; i < length; i++) {
                exact[i] += type.valueOf(theirs[i]);
            }
        }
        double tolerance = 1e6 * pe.count * pe.count * (type.width() == 4 ? Math.ulp(1f) : Math.ulp(1d));
        for (int i = 0; i < length; i++) {
            Expect.that(Math.abs(type.valueOf(first[i]) - exact[i]) <= tolerance, "a sum is right but for rounding");
        }
    }
}
