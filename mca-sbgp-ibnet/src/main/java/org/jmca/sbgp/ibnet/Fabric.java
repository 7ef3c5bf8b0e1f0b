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
    private final Wiring[] wirings;
    private final List<Wiring> distinct;
    private final Pairing pairing;
    private final Map<Ends, List<PortPair>> pairs = new ConcurrentHashMap<>();

    private record Published(String ports, PortFilter filter) {}

    private record Ends(Wiring local, Wiring remote, int order) {}

    private Fabric(JobMap map, int myPe, Settings settings, Log log) {
        this.map = map;
        this.myPe = myPe;
        this.settings = settings;
        this.log = log;
        pairing = new Pairing(settings);
        wirings = new Wiring[map.nPes()];
        Map<Published, Wiring> seen = new LinkedHashMap<>();
        for (int pe = 0; pe < wirings.length; pe++) {
            int first = pe;
            String ports = Objects.requireNonNullElse(map.trait(pe, RdmaPort.TRAIT), "");
            wirings[pe] = seen.computeIfAbsent(
                    new Published(ports, PortFilter.of(map, pe)),
                    published -> new Wiring(first, RdmaPort.of(map, first), published.filter()));
        }
        distinct = List.copyOf(seen.values());
    }

    /** Reads the map, and warns of what looks wrong in it. */
    static Subgrouper survey(JobMap map, int myPe, Settings settings, Log log) throws Declined {
        Fabric fabric = new Fabric(map, myPe, settings, log);
        Warnings.give(fabric.distinct, map, settings, log);
        for (String reason : fabric.wiring(myPe).unused) {
            log.log(Log.INFO, reason);
        }
        List<String> reasons = new ArrayList<>();
        for (Wiring wiring : fabric.distinct) {
            if (!wiring.usable.isEmpty()) {
                return fabric;
            }
            if (reasons.isEmpty()) {
                wiring.unused.forEach(reason -> reasons.add(reason + " on " + map.hostName(wiring.firstPe)));
            }
        }
        throw new Declined("no PE has a usable RDMA port: " + String.join(", ", reasons));
    }

    @Override
    public List<Subgroup> group(List<Integer> candidates) {
        List<Subgroup> groups = new Levels(this).next(candidates);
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
                new Ends(wirings[from], wirings[to], Integer.signum(from - to)),
                ends -> pairing.between(ends.local(), ends.remote(), ends.order()));
    }

    Wiring wiring(int pe) {
        return wirings[pe];
    }
}
