package org.jmca.core.team;

import java.util.List;
import org.jmca.spi.bcol.Group;

/** One of this PE's groups in a team's hierarchy. */
final class Level {
    final Group group;
    final String component;
    final int depth;
    final List<Integer> pes;

    /** This PE's position in the group. */
    final int index;

    /** For each rank of the team, the member that stands for it here, or -1 if it lies outside this subtree. */
    private final int[] representatives;

    Level(Group group, String component, int depth, List<Integer> pes, int index, int[] representatives) {
        this.group = group;
        this.component = component;
        this.depth = depth;
        this.pes = pes;
        this.index = index;
        this.representatives = representatives;
    }

    /** The member through which data from that rank enters this group. From outside, it is the leader. */
    int entryOf(int rank) {
        return Math.max(0, representatives[rank]);
    }
}
