package org.jmca.core.runtime;

import java.util.ArrayList;
import java.util.List;
import org.jmca.component.select.Selector;
import org.jmca.core.net.MessageRouter;
import org.jmca.core.team.Hierarchy;
import org.jmca.core.team.Teams;
import org.jmca.spi.job.JobMap;
import org.jmca.stack.Composition;

/** Describes a running stack. */
final class Compositions {
    private Compositions() {}

    static Composition of(Selector selector, MessageRouter network, JobMap map, Teams teams) {
        List<Composition.Peer> peers = new ArrayList<>();
        for (int pe = 0; pe < map.nPes(); pe++) {
            peers.add(new Composition.Peer(pe, map.hostName(pe), network.transportName(pe)));
        }
        List<Composition.Level> levels = new ArrayList<>();
        for (Hierarchy.Tier tier : teams.worldHierarchy().tiers()) {
            String collectives = teams.world().componentAt(levels.size());
            levels.add(new Composition.Level(tier.subgrouper(), tier.groups(), collectives));
        }
        return new Composition(selector.report(), peers, levels);
    }
}
