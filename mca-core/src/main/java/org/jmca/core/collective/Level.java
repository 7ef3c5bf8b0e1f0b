package org.jmca.core.collective;

import org.jmca.spi.bcol.Group;

/** One of this PE's groups in a team's hierarchy. */
public final class Level {
    public final Group group;
    public final String component;
    public final int depth;

    /** This PE's position in the group. The leader's is 0. */
    public final int index;

    /** For each rank of the team, the member that stands for it here, or -1 if it lies outside this subtree. */
    private final int[] representatives;

    public Level(Group group, String component, int depth, int index, int[] representatives) {
        this.group = group;
        this.component = component;
        this.depth = depth;
        this.index = index;
        this.representatives = representatives;
    }

    /** The member through which data from that rank enters this group. From outside, it is the leader. */
    int entryOf(int rank) {
        return Math.max(0, representatives[rank]);
    }
}
