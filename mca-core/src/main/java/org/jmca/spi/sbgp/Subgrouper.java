package org.jmca.spi.sbgp;

import java.util.List;
import org.jmca.component.Framework;

/**
 * Groups PEs that are close. Core gives a team's members to the best subgrouper, then gives it the groups' leaders and
 * the ungrouped, and so on until it forms no group; those that remain go to the next subgrouper.
 */
public interface Subgrouper {
    /** The sbgp framework. */
    Framework<Subgrouper> FRAMEWORK = new Framework<>("sbgp", Subgrouper.class, Framework.Choice.SEVERAL, true);

    /**
     * Forms one level. Every PE gets the same answer to the same question, whether or not it is a candidate.
     *
     * @param candidates at least two PEs, in the team's order
     * @return disjoint groups of candidates; a group of one counts as ungrouped
     */
    List<Subgroup> group(List<Integer> candidates);

    /** The RDMA ports that join this PE to one PE, itself too. The best subgrouper that names any decides. */
    default List<PortPair> portPairs(int pe) {
        return List.of();
    }
}
