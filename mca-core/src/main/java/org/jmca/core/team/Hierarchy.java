package org.jmca.core.team;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jmca.component.select.Selected;
import org.jmca.core.collective.Placement;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;

/**
 * A team's levels, lowest first. Each subgrouper in turn groups the PEs that remain, and the leaders go on.
 *
 * @param remaining the PEs that no level joins; there is one if the hierarchy is whole
 */
public record Hierarchy(List<Tier> tiers, List<Integer> remaining) {
    /** Each level takes out at least one PE, but ids leave room for this many only. */
    static final int MAX_TIERS = 60;

    /** The groups of one level, and the component that formed them. */
    public record Tier(String subgrouper, List<Subgroup> groups) {
        /** Maps each grouped PE to its group's leader. */
        Map<Integer, Integer> leaders() {
            Map<Integer, Integer> leaders = new HashMap<>();
            for (Subgroup group : groups) {
                for (int pe : group.pes()) {
                    leaders.put(pe, group.pes().getFirst());
                }
            }
            return leaders;
        }
    }

    static Hierarchy of(List<Integer> members, List<Selected<Subgrouper>> subgroupers) {
        List<Tier> tiers = new ArrayList<>();
        List<Integer> remaining = members;
        for (Selected<Subgrouper> subgrouper : subgroupers) {
            while (remaining.size() > 1 && tiers.size() < MAX_TIERS) {
                Tier tier = nextTier(subgrouper, remaining);
                if (tier.groups().isEmpty()) {
                    break;
                }
                tiers.add(tier);
                Map<Integer, Integer> leaders = tier.leaders();
                remaining = remaining.stream()
                        .filter(pe -> leaders.getOrDefault(pe, pe).equals(pe))
                        .toList();
            }
        }
        return new Hierarchy(tiers, remaining);
    }

    /** Where the ranks lie, if there are two tiers. */
    Placement placement(List<Integer> pes, int myPe) {
        Map<Integer, Integer> ranks = new HashMap<>();
        pes.forEach(pe -> ranks.put(pe, ranks.size()));
        Map<Integer, List<Integer>> groups = new HashMap<>();
        tiers.getFirst().groups().forEach(group -> groups.put(group.pes().getFirst(), group.pes()));
        List<Integer> leaders = tiers.getLast().groups().getFirst().pes();
        int[][] hosts = new int[leaders.size()][];
        Arrays.setAll(
                hosts,
                host -> groups.getOrDefault(leaders.get(host), leaders.subList(host, host + 1)).stream()
                        .mapToInt(pe -> requireNonNull(ranks.get(pe)))
                        .toArray());
        return new Placement(hosts, leaders.indexOf(tiers.getFirst().leaders().getOrDefault(myPe, myPe)));
    }

    private static Tier nextTier(Selected<Subgrouper> subgrouper, List<Integer> candidates) {
        Set<Integer> ungrouped = new HashSet<>(candidates);
        List<Subgroup> groups = new ArrayList<>();
        for (Subgroup group : subgrouper.module().group(candidates)) {
            for (Integer pe : group.pes()) {
                if (!ungrouped.remove(pe)) {
                    throw new IllegalStateException(
                            "sbgp/" + subgrouper.name() + " grouped PE " + pe + " twice, or without being offered it");
                }
            }
            if (group.pes().size() > 1) {
                groups.add(group);
            }
        }
        return new Tier(subgrouper.name(), groups);
    }
}
