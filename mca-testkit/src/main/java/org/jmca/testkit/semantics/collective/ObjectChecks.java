package org.jmca.testkit.semantics.collective;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jmca.shmem.Codec;
import org.jmca.shmem.ObjectTeam;
import org.jmca.shmem.Received;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Status;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;

/** Messages and collectives on objects, against a model in which every PE computes every member's value. */
public final class ObjectChecks {
    private static final Codec<String> STRINGS = Codec.strings();

    private ObjectChecks() {}

    private enum Call {
        BROADCAST,
        SCATTER,
        GATHER,
        ALL_GATHER,
        ALL_TO_ALL,
        ALL_REDUCE
    }

    /** One call, in which rank {@code from} has the value {@code text(from, to)} for rank {@code to}. */
    private record Trial(Team team, Call call, int root, long seed, int longest) {
        static Trial of(Team team, Call call, SplittableRandom random, int longest) {
            return new Trial(team, call, random.nextInt(team.size()), random.nextLong(), longest);
        }

        String text(int from, int to) {
            int length = Pe.anySize(new SplittableRandom(seed + 1000L * from + to), longest);
            return length % 5 == 0 ? "" : from + "\u2192" + to + "x".repeat(length);
        }

        List<String> each(IntFunction<String> value) {
            return IntStream.range(0, team.size()).mapToObj(value).toList();
        }

        Object run(Codec<String> codec, BinaryOperator<String> op) {
            ObjectTeam<String> objects = team.objects(codec);
            int me = team.rank();
            return switch (call) {
                case BROADCAST -> objects.broadcast(me == root ? text(me, 0) : null, root);
                case SCATTER -> objects.scatter(me == root ? each(to -> text(me, to)) : null, root);
                case GATHER -> objects.gather(text(me, 0), root);
                case ALL_GATHER -> objects.allGather(text(me, 0));
                case ALL_TO_ALL -> objects.allToAll(each(to -> text(me, to)));
                case ALL_REDUCE -> objects.allReduce(text(me, 0), op);
            };
        }

        Object expected() {
            int me = team.rank();
            return switch (call) {
                case BROADCAST -> text(root, 0);
                case SCATTER -> text(root, me);
                case GATHER -> me == root ? each(from -> text(from, 0)) : List.of();
                case ALL_GATHER -> each(from -> text(from, 0));
                case ALL_TO_ALL -> each(from -> text(from, me));
                case ALL_REDUCE -> String.join("", each(from -> text(from, 0)));
            };
        }

        void check() {
            Expect.that(run(STRINGS, String::concat).equals(expected()), this + " gives what the model does");
        }
    }

    /** A receive of anything stays posted throughout, and must get nothing from the collectives. */
    public static void collectives(Pe pe) {
        try (Team team = pe.world.split(0, -pe.me)) {
            CompletableFuture<Status> anything = team.receiveAsync(Team.ANY, Team.ANY, Span.of(new byte[64]));
            for (int round = 0; round < 2 * pe.scale; round++) {
                for (Call call : Call.values()) {
                    Trial.of(team, call, pe.common, round == 0 ? 100 : pe.maxBytes())
                            .check();
                }
            }
            Expect.that(anything.cancel(false), "a collective on objects matches no receive");
            team.sync();
            reductionAmongMessages(team);
        }
    }

    private static void reductionAmongMessages(Team team) {
        ObjectTeam<String> strings = team.objects(STRINGS);
        for (int to = 0; to < team.size(); to++) {
            strings.send(to, to % 2, "from " + team.rank());
        }
        AtomicInteger steps = new AtomicInteger();
        byte[] own = {1};
        Thread.currentThread().interrupt();
        byte[] sum = team.objects(Codec.<byte[]>of(Function.identity(), Function.identity()))
                .allReduce(own, (left, right) -> {
                    steps.incrementAndGet();
                    left[0] += right[0];
                    return left;
                });
        Expect.that(Thread.interrupted(), "an interrupt stays set");
        Expect.equal(sum[0], (byte) team.size(), "the sum of ones");
        Expect.equal(own[0], 1, "a value whose copy the operator has changed");
        Expect.that(1L << steps.get() < 2L * team.size(), steps + " steps are logarithmic");
        for (int from = 0; from < team.size(); from++) {
            Expect.equal(
                    strings.receive(from, Team.ANY),
                    new Received<>(from, team.rank() % 2, "from " + from),
                    "a message that has waited during allReduce");
        }
    }

    /** One member's n-th use of its codec or operator throws. Each call must end everywhere, and the next one work. */
    public static void failures(Pe pe) {
        for (int round = 0; round < 2 * pe.scale; round++) {
            for (Call call : Call.values()) {
                Trial trial = Trial.of(pe.world, call, pe.common, 1000);
                int culprit = pe.common.nextBoolean() ? trial.root : pe.common.nextInt(pe.count);
                int use = round == 0 ? 1 : pe.common.nextInt(1, 6);
                Fault fault = new Fault(pe.me == culprit ? use : 0, pe.common.nextBoolean());
                failing(trial, fault, culprit);
                trial.check();
            }
        }
        ObjectTeam<String> nulls = pe.world.objects(Codec.of(_ -> nothing(), STRINGS::decode));
        Expect.throwing(
                NullPointerException.class, "allGather where every codec gives null", () -> nulls.allGather(""));
    }

    private static void failing(Trial trial, Fault fault, int culprit) {
        Codec<String> codec =
                Codec.of(value -> fault.pass(STRINGS.encode(value)), bytes -> fault.pass(STRINGS.decode(bytes)));
        try {
            Object result = trial.run(codec, (left, right) -> fault.pass(left + right));
            Expect.that(!fault.struck() && result.equals(trial.expected()), trial + " throws or is right");
        } catch (ShmemException e) {
            String message = String.valueOf(e.getMessage());
            Expect.that(
                    !fault.struck() && message.contains("PE " + culprit + " threw") && message.contains("on purpose"),
                    "another member's failure is quoted in: " + message);
        } catch (ArithmeticException | StackOverflowError own) {
            Expect.that(fault.struck(), "only the member whose code threw gets " + own);
        }
    }

    public static void mistakes(Pe pe) {
        ObjectTeam<String> strings = pe.world.objects(STRINGS);
        if (pe.me == 0) {
            badArguments(pe, strings);
        }
        if (pe.count > 1) {
            boolean odd = pe.me == pe.count - 1;
            mismatch("allGather(objects)", () -> {
                var _ = odd ? strings.allGather("a") : pe.world.concat(Span.of(new byte[1]));
            });
            mismatch("allReduce(objects)", () -> {
                var _ = odd ? strings.allReduce("a", String::concat) : strings.broadcast("a", 0);
            });
            mismatch("gather(objects, root 1)", () -> strings.gather("a", odd ? 1 : 0));
        }
        pe.world.send(pe.after(1), 4, Span.of(new byte[] {-1}));
        strings.send(pe.after(1), 4, "next");
        Expect.throwing(
                IllegalArgumentException.class, "a message that is no text", () -> strings.receive(Team.ANY, 4));
        Expect.equal(strings.receive(Team.ANY, 4).value(), "next", "the message after one that was no text");
        Trial.of(pe.world, Call.ALL_REDUCE, pe.common, 100).check();
    }

    /** The other members make none of these calls, so each would hang or mismatch if it sent anything. */
    private static void badArguments(Pe pe, ObjectTeam<String> strings) {
        List<String> tooMany = Collections.nCopies(pe.count + 1, "a");
        List<String> withNull = new ArrayList<>(Collections.nCopies(pe.count, "a"));
        withNull.set(pe.count - 1, nothing());
        Expect.throwing(IndexOutOfBoundsException.class, "a bad root", () -> strings.broadcast("a", pe.count));
        Expect.throwing(IllegalArgumentException.class, "a long list", () -> strings.scatter(tooMany, 0));
        Expect.throwing(IllegalArgumentException.class, "a negative tag", () -> strings.send(0, -1, "a"));
        Expect.throwing(NullPointerException.class, "null at the root", () -> strings.broadcast(null, 0));
        Expect.throwing(NullPointerException.class, "no list at the root", () -> strings.scatter(null, 0));
        Expect.throwing(NullPointerException.class, "null in a list", () -> strings.allToAll(withNull));
        Expect.throwing(NullPointerException.class, "no operator", () -> strings.allReduce("a", nothing()));
        Expect.throwing(NullPointerException.class, "a message of null", () -> strings.send(0, 0, nothing()));
        strings.send(Team.NONE, 3, "a");
        Expect.equal(strings.receive(Team.NONE, 3), new Received<>(Team.NONE, 3, nothing()), "a message from NONE");
    }

    private static void mismatch(String call, Expect.Action action) {
        String message = Expect.throwing(ShmemException.class, "a mismatched " + call, action);
        Expect.that(message.contains("mismatched") && message.contains(call), call + " is named in: " + message);
    }

    @SuppressWarnings({"NullAway", "TypeParameterUnusedInFormals"}) // It stands for a caller that ignores nullness.
    private static <T> T nothing() {
        return null;
    }

    /** Throws at one use, counted from 1. */
    private static final class Fault {
        private final int use;
        private final boolean isError;
        private int uses;

        Fault(int use, boolean isError) {
            this.use = use;
            this.isError = isError;
        }

        <T> T pass(T value) {
            if (++uses != use) {
                return value;
            }
            if (isError) {
                throw new StackOverflowError("on purpose");
            }
            throw new ArithmeticException("on purpose");
        }

        boolean struck() {
            return use > 0 && uses >= use;
        }
    }
}
