package org.jmca.sbgp.ibnet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.component.Declined;
import org.jmca.component.Log;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.RdmaPort;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;

/** The job's usable RDMA ports. PEs that are wired alike share their description and their pairs. */
final class Fabric implements Subgrouper {
    final JobMap map;
    final Settings settings;
    final Log log;

    private final int myPe;
    private final PortSet[] portSets;
    private final List<PortSet> distinct;
    private final PortMatcher matcher;
    private final Map<Ends, List<PortPair>> pairs = new ConcurrentHashMap<>();

    private record Published(String ports, PortFilter filter) {}

    private record Ends(PortSet local, PortSet remote, int order) {}

    private Fabric(JobMap map, int myPe, Settings settings, Log log) {
        this.map = map;
        this.myPe = myPe;
        this.settings = settings;
        this.log = log;
        matcher = new PortMatcher(settings);
        portSets = new PortSet[map.nPes()];
        Map<Published, PortSet> seen = new LinkedHashMap<>();
        for (int pe = 0; pe < portSets.length; pe++) {
            int first = pe;
            String ports = Objects.requireNonNullElse(map.trait(pe, RdmaPort.TRAIT), "");
            portSets[pe] = seen.computeIfAbsent(
                    new Published(ports, PortFilter.of(map, pe)),
                    published -> new PortSet(first, RdmaPort.of(map, first), published.filter()));
            if (map.hostOf(pe) != map.hostOf(portSets[pe].firstPe)) {
                portSets[pe].peElsewhere = pe;
            }
        }
        distinct = List.copyOf(seen.values());
    }

    /** Reads the map, and warns of what looks wrong in it. */
    static Subgrouper survey(JobMap map, int myPe, Settings settings, Log log) throws Declined {
        Fabric fabric = new Fabric(map, myPe, settings, log);
        PortWarnings.report(fabric, fabric.distinct);
        for (String reason : fabric.portSet(myPe).unused) {
            log.log(Log.INFO, reason);
        }
        List<String> reasons = new ArrayList<>();
        for (PortSet portSet : fabric.distinct) {
            if (!portSet.usable.isEmpty()) {
                return fabric;
            }
            if (reasons.isEmpty()) {
                portSet.unused.forEach(reason -> reasons.add(reason + " on " + map.hostName(portSet.firstPe)));
            }
        }
        throw new Declined("no PE has a usable RDMA port: " + String.join(", ", reasons));
    }

    @Override
    public List<Subgroup> group(List<Integer> candidates) {
        List<Subgroup> groups = new GroupBuilder(this).next(candidates);
        for (Subgroup group : groups) {
            if (log.enabled(Log.INFO) && group.pes().contains(myPe)) {
                log.log(Log.INFO, group.label());
            }
        }
        return groups;
    }

    @Override
    public List<PortPair> portPairs(int pe) {
        return pairs(myPe, pe);
    }

    List<PortPair> pairs(int from, int to) {
        return pairs.computeIfAbsent(
                new Ends(portSets[from], portSets[to], Integer.signum(from - to)),
                ends -> matcher.between(ends.local(), ends.remote(), ends.order()));
    }

    PortSet portSet(int pe) {
        return portSets[pe];
    }
}
