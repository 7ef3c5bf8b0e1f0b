package org.jmca.core.team;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jmca.component.select.Selected;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.sbgp.Subgroup;
import org.jspecify.annotations.Nullable;

/** This PE's groups in one team of two or more, and the steps that chain them. */
final class Levels {
    private static final int ID_BITS = 6;
    private static final int WHOLE_TEAM = (1 << ID_BITS) - 1;

    private final TeamServices services;
    private final long teamId;
    private final List<Integer> pes;
    private final Envelope envelope;

    /** Lowest first. This PE leads all but the last. */
    private final List<Level> mine = new ArrayList<>();

    private final @Nullable Level top;

    /** The only group, if the team has one level: then nothing is chained. */
    private final @Nullable Group single;

    private final Chain exchange;
    private @Nullable Group whole;

    Levels(TeamServices services, long teamId, List<Integer> pes, Envelope envelope) {
        this.services = services;
        this.teamId = teamId;
        this.pes = pes;
        this.envelope = envelope;
        Hierarchy hierarchy = services.hierarchyOf(pes);
        join(hierarchy);
        top = mine.getLast().depth == hierarchy.tiers().size() - 1 ? mine.getLast() : null;
        single = hierarchy.tiers().size() == 1 ? mine.getFirst().group : null;
        whole = mine.getFirst().pes.equals(pes) ? single : null;
        exchange = chainExchange(envelope);
    }

    List<Level> mine() {
        return mine;
    }

    Step exchange() {
        return single != null ? single.exchange(envelope) : exchange.restart();
    }

    /** A group of all members in rank order, for steps in which each member's data is different. */
    Group whole() {
        if (whole == null) {
            whole = serverOf(pes).module().join(teamId << ID_BITS | WHOLE_TEAM, pes);
        }
        return whole;
    }

    Step broadcast(MemorySegment data, int root) {
        if (single != null) {
            return single.broadcast(data, mine.getFirst().entryOf(root));
        }
        List<Supplier<Step>> links = new ArrayList<>();
        for (Level level : awayFrom(root)) {
            links.add(() -> level.group.broadcast(data, level.entryOf(root)));
        }
        return new Chain(links);
    }

    /** Whether {@link #reduce} leaves partial results with this PE, if it is not the root. */
    boolean holdsPartials() {
        return mine.size() > 1;
    }

    /** Reduces along the broadcast's tree, backwards. {@code partial} is the root's destination, or scratch. */
    Step reduce(MemorySegment partial, MemorySegment source, Reduction reduction, int root) {
        List<Supplier<Step>> links = new ArrayList<>();
        for (Level level : awayFrom(root).reversed()) {
            MemorySegment from = links.isEmpty() ? source : partial;
            int target = level.entryOf(root);
            MemorySegment to = target == level.index ? partial : MemorySegment.NULL;
            links.add(() -> level.group.reduce(to, from, reduction, target));
        }
        return new Chain(links);
    }

    Step allReduce(MemorySegment destination, MemorySegment source, Reduction reduction) {
        if (single != null) {
            return single.allReduce(destination, source, reduction);
        }
        List<Supplier<Step>> links = new ArrayList<>();
        for (Level level : mine) {
            MemorySegment from = links.isEmpty() ? source : destination;
            MemorySegment to = level.index == 0 ? destination : MemorySegment.NULL;
            links.add(
                    level == top
                            ? () -> level.group.allReduce(destination, from, reduction)
                            : () -> level.group.reduce(to, from, reduction, 0));
        }
        for (Level level : belowTop().reversed()) {
            links.add(() -> level.group.broadcast(destination, 0));
        }
        return new Chain(links);
    }

    void close() {
        for (Level level : mine) {
            level.group.close();
        }
        if (whole != null && !whole.equals(single)) {
            whole.close();
        }
    }

    private Chain chainExchange(Envelope envelope) {
        List<Supplier<Step>> links = new ArrayList<>();
        for (Level level : mine) {
            links.add(level == top ? () -> level.group.exchange(envelope) : () -> level.group.fanIn(envelope));
        }
        for (Level level : belowTop().reversed()) {
            links.add(() -> level.group.fanOut(envelope));
        }
        return new Chain(links);
    }

    private List<Level> belowTop() {
        return top == null ? mine : mine.subList(0, mine.size() - 1);
    }

    /** First the level on which a root's data reaches this PE, then those to which it passes it on, far ones first. */
    private List<Level> awayFrom(int root) {
        List<Level> order = new ArrayList<>();
        for (Level level : mine.reversed()) {
            order.add(level.entryOf(root) == level.index ? order.size() : 0, level);
        }
        return order;
    }

    private void join(Hierarchy hierarchy) {
        List<Integer> representatives = new ArrayList<>(pes);
        for (int depth = 0; depth < hierarchy.tiers().size(); depth++) {
            Hierarchy.Tier tier = hierarchy.tiers().get(depth);
            for (Subgroup group : tier.groups()) {
                if (group.pes().contains(services.job().myPe())) {
                    mine.add(join(depth, group.pes(), representatives));
                }
            }
            Map<Integer, Integer> leaders = tier.leaders();
            for (int rank = 0; rank < representatives.size(); rank++) {
                Integer pe = representatives.get(rank);
                representatives.set(rank, leaders.getOrDefault(pe, pe));
            }
        }
    }

    private Level join(int depth, List<Integer> members, List<Integer> representatives) {
        Map<Integer, Integer> indices = new HashMap<>();
        for (Integer pe : members) {
            indices.put(pe, indices.size());
        }
        int[] indexOfRank = new int[representatives.size()];
        for (int rank = 0; rank < indexOfRank.length; rank++) {
            indexOfRank[rank] = indices.getOrDefault(representatives.get(rank), -1);
        }
        Selected<Collectives> server = serverOf(members);
        Group group = server.module().join(teamId << ID_BITS | depth, members);
        return new Level(
                group,
                server.name(),
                depth,
                members,
                members.indexOf(services.job().myPe()),
                indexOfRank);
    }

    private Selected<Collectives> serverOf(List<Integer> members) {
        List<String> names = new ArrayList<>();
        for (Selected<Collectives> candidate : services.collectives()) {
            if (candidate.module().serves(members)) {
                return candidate;
            }
            names.add(candidate.name());
        }
        throw services.job()
                .error("none of the selected bcol components (" + String.join(", ", names)
                        + ") can run collectives among these PEs, which may share no memory; add iboffload to the"
                        + " bcol parameter");
    }
}
