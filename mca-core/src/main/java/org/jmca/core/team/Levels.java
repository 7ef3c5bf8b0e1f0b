package org.jmca.core.team;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jmca.component.select.Selected;
import org.jmca.core.collective.Level;
import org.jmca.core.collective.Operation;
import org.jmca.core.collective.Workspace;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.sbgp.Subgroup;
import org.jspecify.annotations.Nullable;

/** This PE's groups in one team of two or more, and the choice of a route through them. */
final class Levels {
    private static final int ID_BITS = 6;
    private static final int WHOLE_TEAM = (1 << ID_BITS) - 1;

    private final TeamServices services;
    private final long teamId;
    private final List<Integer> pes;
    private final Envelope envelope;

    /** Lowest first. This PE leads all but the last. */
    private final List<Level> mine = new ArrayList<>();

    /** The only group, if the team has one level and that is in rank order. */
    private final @Nullable Group single;

    private final Traversal traversal;
    private final Supplier<Step> flatStep = this::startFlat;
    private @Nullable Operation operation;
    private @Nullable Group whole;

    Levels(TeamServices services, long teamId, List<Integer> pes, Envelope envelope, Workspace workspace) {
        this.services = services;
        this.teamId = teamId;
        this.pes = pes;
        this.envelope = envelope;
        Hierarchy hierarchy = services.hierarchyOf(pes);
        join(hierarchy);
        List<Hierarchy.Tier> tiers = hierarchy.tiers();
        single = tiers.getFirst().groups().getFirst().pes().equals(pes)
                ? mine.getFirst().group()
                : null;
        whole = single;
        traversal = new Traversal(mine, mine.getLast().depth() == tiers.size() - 1, envelope, this::whole);
        if (tiers.size() == 2) {
            workspace.place(hierarchy.placement(pes, services.job().myPe()));
        }
    }

    @Nullable
    String componentAt(int depth) {
        return mine.stream()
                .filter(level -> level.depth() == depth)
                .map(level -> level.component())
                .findAny()
                .orElse(null);
    }

    boolean isFlat() {
        return single != null;
    }

    /** Starts an exchange that no data follows. */
    Step exchange() {
        return single != null ? single.exchange(envelope) : traversal.start(null, false);
    }

    /** Starts an exchange with the operation's data steps. */
    Step exchange(Operation data, boolean throughLeaders) {
        if (single == null) {
            return traversal.start(data, throughLeaders);
        }
        operation = data;
        return single.exchange(envelope, flatStep);
    }

    void abandon() {
        forEachGroup(Group::abandon);
    }

    void close() {
        forEachGroup(Group::close);
    }

    private void forEachGroup(Consumer<Group> action) {
        for (Level level : mine) {
            action.accept(level.group());
        }
        if (whole != null && single == null) {
            action.accept(whole);
        }
    }

    private Step startFlat() {
        return requireNonNull(operation).flat(whole());
    }

    /** A group of all members in rank order. */
    private Group whole() {
        if (whole == null) {
            whole = serverOf(pes).module().join(teamId << ID_BITS | WHOLE_TEAM, pes);
        }
        return whole;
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
            representatives.replaceAll(pe -> leaders.getOrDefault(pe, pe));
        }
    }

    private Level join(int depth, List<Integer> members, List<Integer> representatives) {
        Map<Integer, Integer> indices = new HashMap<>();
        for (Integer pe : members) {
            indices.put(pe, indices.size());
        }
        int[] indexOfRank = representatives.stream()
                .mapToInt(pe -> indices.getOrDefault(pe, -1))
                .toArray();
        Selected<Collectives> server = serverOf(members);
        Group group = server.module().join(teamId << ID_BITS | depth, members);
        return new Level(
                group, server.name(), depth, members.indexOf(services.job().myPe()), indexOfRank);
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
