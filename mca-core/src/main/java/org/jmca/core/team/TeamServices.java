package org.jmca.core.team;

import java.util.List;
import org.jmca.component.select.Selected;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.sbgp.Subgrouper;

/** What all of a PE's teams share. */
public record TeamServices(
        JobState job,
        ProgressEngine progress,
        List<Selected<Subgrouper>> subgroupers,
        List<Selected<Collectives>> collectives,
        int inlineSize,
        Departures departures,
        AsyncDriver driver,
        Guard guard) {
    /** Follows the calling thread's collectives, for the sake of its mailboxes. */
    public interface Guard {
        /** Throws if the thread may not start a collective now. */
        void checkMayStart();

        /** Notes that the thread has waited long in the team's collective of that number. */
        void waitsIn(long teamId, long collective);
    }

    /** Whether every collective component combines shorts. All PEs have the same components. */
    boolean reducesShorts() {
        for (int i = 0; i < collectives.size(); i++) {
            if (!collectives.get(i).module().reducesShorts()) {
                return false;
            }
        }
        return true;
    }

    /** The whole hierarchy of these PEs. */
    public Hierarchy hierarchyOf(List<Integer> pes) {
        Hierarchy hierarchy = Hierarchy.of(pes, subgroupers);
        List<Integer> remaining = hierarchy.remaining();
        if (remaining.size() > 1) {
            throw job.error("none of the selected sbgp components puts PE " + remaining.get(0) + " and PE "
                    + remaining.get(1) + " in one group; add flat to the sbgp parameter");
        }
        return hierarchy;
    }
}
