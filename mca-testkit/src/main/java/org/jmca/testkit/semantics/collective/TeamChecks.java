package org.jmca.testkit.semantics.collective;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jmca.shmem.Op;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;

/** Nested teams, against a model in which a team is a list of PEs. */
public final class TeamChecks {
    private static final int DEPTH = 3;

    private TeamChecks() {}

    public static void teams(Pe pe) {
        List<Integer> all = IntStream.range(0, pe.count).boxed().toList();
        List<Integer> host = hostMembers(pe);
        pe.world.close(); // It does nothing to these two.
        pe.shmem.host().close();
        for (int round = 0; round < 3 * pe.scale; round++) {
            descend(pe, pe.world, all, pe.common.nextLong(), DEPTH);
        }
        descend(pe, pe.shmem.host(), host, pe.common.nextLong(), 1);

        Team closed = pe.world.split(0, 0);
        closed.close();
        closed.close();
        Expect.throwing(IllegalStateException.class, "sync on a closed team", closed::sync);
    }

    /** Hosts partition the world, each in the world's order. */
    private static List<Integer> hostMembers(Pe pe) {
        int[] leaders = new int[pe.count];
        pe.world.allGather(Span.of(leaders), Span.of(new int[] {pe.shmem.host().toPe(0)}));
        return IntStream.range(0, pe.count)
                .filter(other -> leaders[other] == leaders[pe.me])
                .boxed()
                .toList();
    }

    private static void descend(Pe pe, Team team, List<Integer> model, long seed, int depth) {
        Expect.equal(IntStream.range(0, team.size()).mapToObj(team::toPe).toList(), model, "the team");
        Expect.equal(team.rank(), model.indexOf(pe.me), "the rank in " + model);
        SplittableRandom shared = new SplittableRandom(seed + model.getFirst());
        long sum = model.stream().mapToLong(member -> member).sum();
        Expect.equal(team.allReduce(pe.me, Op.SUM), sum, "the sum over " + model);
        for (int i = 0; i < 3; i++) {
            CollectiveChecks.any(pe, team, shared);
        }
        if (depth > 0 && shared.nextInt(3) > 0) {
            split(pe, team, model, shared, depth);
        } else if (depth > 0) {
            strided(pe, team, model, shared, depth);
        }
        team.sync();
    }

    private static void split(Pe pe, Team team, List<Integer> model, SplittableRandom shared, int depth) {
        int[] palette = {0, -7, Integer.MIN_VALUE, Integer.MAX_VALUE};
        int hues = shared.nextInt(1, 4);
        int shift = shared.nextInt(palette.length);
        int[] colors = shared.ints(model.size(), 0, hues)
                .map(i -> palette[(i + shift) % palette.length])
                .toArray();
        int[] keys = shared.ints(model.size(), 0, palette.length)
                .map(i -> palette[i])
                .toArray();
        List<Integer> members = IntStream.range(0, model.size())
                .filter(rank -> colors[rank] == colors[team.rank()])
                .boxed()
                .sorted(Comparator.comparingInt(rank -> keys[rank]))
                .map(model::get)
                .toList();
        try (Team part = team.split(colors[team.rank()], keys[team.rank()])) {
            descend(pe, part, members, shared.nextLong(), depth - 1);
        }
    }

    private static void strided(Pe pe, Team team, List<Integer> model, SplittableRandom shared, int depth) {
        int start = shared.nextInt(model.size());
        int stride = (start < model.size() / 2 ? 1 : -1) * shared.nextInt(1, 3);
        List<Integer> members = new ArrayList<>();
        for (int rank = start; rank >= 0 && rank < model.size(); rank += stride) {
            members.add(model.get(rank));
        }
        long seed = shared.nextLong();
        Optional<Team> part = team.strided(start, members.size() == 1 ? 0 : stride, members.size());
        Expect.equal(part.isPresent(), members.contains(pe.me), "whether this PE is in " + members);
        if (part.isPresent()) {
            try (Team joined = part.get()) {
                descend(pe, joined, members, seed, depth - 1);
            }
        }
    }
}
