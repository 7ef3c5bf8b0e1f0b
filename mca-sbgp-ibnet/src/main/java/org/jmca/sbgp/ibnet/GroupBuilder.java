package org.jmca.sbgp.ibnet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jmca.component.Log;
import org.jmca.spi.sbgp.RdmaPort;
import org.jmca.spi.sbgp.Subgroup;

/**
 * Forms the closest level that has a group: sockets, nodes, switches, fabrics. Core then comes back with the leaders,
 * among which that level has no more groups. All members of a group reach each other over one network.
 */
final class GroupBuilder {
    private final Fabric fabric;
    private final Map<PortSet, Map<String, Boolean>> networks = new HashMap<>();

    GroupBuilder(Fabric fabric) {
        this.fabric = fabric;
    }

    List<Subgroup> next(List<Integer> candidates) {
        Map<Integer, List<Integer>> hosts = new LinkedHashMap<>();
        for (int pe : candidates) {
            hosts.computeIfAbsent(fabric.map.hostOf(pe), host -> new ArrayList<>())
                    .add(pe);
        }
        List<List<Integer>> nodes = new ArrayList<>();
        hosts.values().forEach(pes -> nodes.addAll(connected(pes)));
        if (!nodes.isEmpty()) {
            return closest(nodes, Locality.SOCKET, Level.SOCKET, Level.NODE);
        }
        if (fabric.settings.mode == Settings.Mode.NODE) {
            return List.of();
        }
        return closest(limited(connected(candidates), Level.FABRIC), Locality.SWITCH, Level.SWITCH, Level.FABRIC);
    }

    /** The groups' parts that share a trait, or if there is none, the groups themselves. */
    private List<Subgroup> closest(List<List<Integer>> groups, String trait, Level part, Level whole) {
        List<List<Integer>> parts = new ArrayList<>();
        for (List<Integer> group : groups) {
            parts.addAll(limited(split(group, trait), part));
        }
        Level level = parts.isEmpty() ? whole : part;
        return (parts.isEmpty() ? groups : parts)
                .stream()
                        .map(pes -> new Subgroup(GroupLabel.of(fabric, level, pes), pes))
                        .toList();
    }

    private List<List<Integer>> split(List<Integer> group, String trait) {
        Map<String, List<Integer>> parts = new LinkedHashMap<>();
        for (int pe : group) {
            String value = fabric.map.trait(pe, trait);
            if (value != null) {
                parts.computeIfAbsent(value, key -> new ArrayList<>()).add(pe);
            }
        }
        return parts.values().stream()
                .filter(pes -> pes.size() > 1 && pes.size() < group.size())
                .toList();
    }

    private List<List<Integer>> limited(List<List<Integer>> groups, Level level) {
        if (groups.size() <= fabric.settings.maxGroups) {
            return groups;
        }
        fabric.log.log(
                Log.INFO,
                "leaves out " + groups.size() + " " + level + " groups, since sbgp_ibnet_max_sbgps is "
                        + fabric.settings.maxGroups);
        return List.of();
    }

    /** Groups greedily: the network with the most PEs first, then the same for the PEs that remain. */
    private List<List<Integer>> connected(List<Integer> pes) {
        List<List<Integer>> groups = new ArrayList<>();
        List<Integer> left = new ArrayList<>(pes);
        while (left.size() > 1) {
            List<Integer> largest = byNetwork(left).values().stream()
                    .max(Comparator.comparingInt(List::size))
                    .orElse(List.of());
            if (largest.size() < 2) {
                break;
            }
            groups.add(largest);
            left.removeAll(new HashSet<>(largest));
        }
        return groups;
    }

    /** A network takes only its first limited member, since two would not reach each other. */
    private Map<String, List<Integer>> byNetwork(List<Integer> pes) {
        Map<String, List<Integer>> members = new TreeMap<>();
        Set<String> haveLimited = new TreeSet<>();
        for (int pe : pes) {
            networks.computeIfAbsent(fabric.portSet(pe), this::networksOf).forEach((network, full) -> {
                if (full || haveLimited.add(network)) {
                    members.computeIfAbsent(network, key -> new ArrayList<>()).add(pe);
                }
            });
        }
        return members;
    }

    /** Each network and connection method that a set of ports has, and whether it is a full member there. */
    private Map<String, Boolean> networksOf(PortSet portSet) {
        Map<String, Boolean> found = new HashMap<>();
        for (UsablePort port : portSet.usable) {
            for (RdmaPort.Method method : port.description().methods()) {
                String network = port.network(fabric.settings.routed) + " by " + method.name();
                found.merge(network, port.isFullMember(), Boolean::logicalOr);
            }
        }
        return found;
    }
}
