package org.jmca.sbgp.ibnet;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.PortPair;

/** Describes a group: its id, what its members share, its leader's duties and its connection groups. */
final class GroupLabel {
    private static final int FIRST_ID = 100;

    private GroupLabel() {}

    static String of(Fabric fabric, Level level, List<Integer> pes) {
        int leader = pes.getFirst();
        // A PE is a non-leader in only one group of a team, so no other group of the team has this second member.
        int id = FIRST_ID + pes.get(1);
        return place(fabric.map, level, leader) + " (group " + id + "; PE " + leader + " is "
                + duties(fabric.map, level, leader) + " leader; " + connectionGroups(fabric, pes) + ")";
    }

    private static String place(JobMap map, Level level, int leader) {
        return switch (level) {
            case SOCKET -> "socket " + map.trait(leader, Locality.SOCKET) + " of " + map.hostName(leader);
            case NODE -> "node " + map.hostName(leader);
            case SWITCH -> "switch " + map.trait(leader, Locality.SWITCH);
            case FABRIC -> "fabric";
        };
    }

    /** A leader is the first of its group in the team's order, and so also of the closer PEs that it stands for. */
    private static String duties(JobMap map, Level level, int leader) {
        StringJoiner duties = new StringJoiner("+");
        for (Level duty : Level.values()) {
            boolean known = switch (duty) {
                case SOCKET -> map.trait(leader, Locality.SOCKET) != null;
                case SWITCH -> map.trait(leader, Locality.SWITCH) != null;
                case NODE, FABRIC -> true;
            };
            if (known && duty.compareTo(level) <= 0) {
                duties.add(duty.toString());
            }
        }
        return duties.toString();
    }

    /** A connection group is a port of the leader, with the members that it is paired with. */
    private static String connectionGroups(Fabric fabric, List<Integer> pes) {
        int leader = pes.getFirst();
        PortSet portSet = fabric.portSet(leader);
        int[] peers = new int[portSet.published.size()];
        for (int pe : pes.subList(1, pes.size())) {
            for (PortPair pair : fabric.pairs(leader, pe)) {
                peers[pair.local()]++;
            }
        }
        List<String> groups = new ArrayList<>();
        for (UsablePort port : portSet.usable) {
            int count = peers[port.position()];
            if (count > 0) {
                String reach = count == pes.size() - 1 ? "" : " to " + count + " of " + (pes.size() - 1) + " peers";
                groups.add(port.description().name() + " on " + port.network(fabric.settings.routed) + reach);
            }
        }
        return "connection groups: " + String.join(", ", groups);
    }
}
