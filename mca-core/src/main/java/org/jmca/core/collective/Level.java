package org.jmca.core.collective;

import org.jmca.spi.bcol.Group;

/**
 * One of this PE's groups in a team's hierarchy.
 *
 * @param index this PE's position in the group. The leader's is 0.
 * @param representatives for each rank of the team, the member that stands for it here, or -1 outside this subtree
 */
@SuppressWarnings("ArrayRecordComponent") // Levels are never compared.
public record Level(Group group, String component, int depth, int index, int[] representatives) {
    /** The member through which data from that rank enters this group. From outside, it is the leader. */
    int entryOf(int rank) {
        return Math.max(0, representatives[rank]);
    }
}
