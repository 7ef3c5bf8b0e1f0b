package org.jmca.spi.bcol;

import java.util.List;
import org.jmca.component.Framework;

/** Runs collectives for the groups that it can serve. Core gives each group to the best component that can. */
public interface Collectives {
    /** The bcol framework. */
    Framework<Collectives> FRAMEWORK = new Framework<>("bcol", Collectives.class, Framework.Choice.SEVERAL, true);

    /** Whether it can serve these PEs, among which is this one. Every one of them must give the same answer. */
    boolean serves(List<Integer> pes);

    /**
     * Makes this PE's end of a group, without waiting. Members do so at different times, so messages for a group can
     * arrive before it exists here.
     *
     * @param id the same on all members, and given to no other group that any of them ever has
     * @param pes at least two; a member's <em>index</em> is its position here
     */
    Group join(long id, List<Integer> pes);

    /** Whether its groups combine {@link ElementType#SHORT}. Unless all components' do, core passes shorts as ints. */
    default boolean reducesShorts() {
        return false;
    }
}
