package org.jmca.spi.sbgp;

import java.util.List;

/**
 * PEs that run one level of a collective together.
 *
 * @param label what they have in common, for {@code mca stack}
 * @param pes the members; the first is the leader, which stands for the group at the next level
 */
public record Subgroup(String label, List<Integer> pes) {
    /** Copies the members. */
    public Subgroup {
        pes = List.copyOf(pes);
    }
}
