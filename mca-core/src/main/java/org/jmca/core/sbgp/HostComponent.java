package org.jmca.core.sbgp;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jmca.component.AbstractComponent;
import org.jmca.component.InitContext;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;

/** sbgp/host: groups the PEs of each host. */
public final class HostComponent extends AbstractComponent<Subgrouper> {
    public HostComponent() {
        super(Subgrouper.FRAMEWORK, "host", 100);
    }

    @Override
    public Subgrouper init(InitContext<Subgrouper> context) {
        JobMap map = context.get(JobMap.class);
        return candidates -> byHost(map, candidates);
    }

    private static List<Subgroup> byHost(JobMap map, List<Integer> candidates) {
        Map<Integer, List<Integer>> hosts = new LinkedHashMap<>();
        for (int pe : candidates) {
            hosts.computeIfAbsent(map.hostOf(pe), _ -> new ArrayList<>()).add(pe);
        }
        List<Subgroup> groups = new ArrayList<>();
        for (List<Integer> pes : hosts.values()) {
            groups.add(new Subgroup("host " + map.hostName(pes.getFirst()), pes));
        }
        return groups;
    }
}
