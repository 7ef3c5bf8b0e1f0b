package org.jmca.spml.ikrit.relay;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.spi.job.JobMap;

/** Which PE receives another's puts from other hosts: a host's first PEs take turns to serve the rest. */
final class RelayMap {
    static final int NONE = -1;

    private final JobMap map;
    private final int[] relayOf;

    RelayMap(JobMap map, int relaysPerHost) {
        this.map = map;
        this.relayOf = new int[relaysPerHost > 0 ? map.nPes() : 0];
        Map<Integer, List<Integer>> hosts = new HashMap<>();
        for (int pe = 0; pe < relayOf.length; pe++) {
            List<Integer> earlier = hosts.computeIfAbsent(map.hostOf(pe), _ -> new ArrayList<>());
            relayOf[pe] = earlier.size() < relaysPerHost ? NONE : earlier.get(earlier.size() % relaysPerHost);
            earlier.add(pe);
        }
    }

    /** The relay of one PE's puts to another, or {@link #NONE}. Any numbers are safe to ask for. */
    int between(long origin, long target) {
        if (origin < 0 || origin >= relayOf.length || target < 0 || target >= relayOf.length) {
            return NONE;
        }
        return map.hostOf((int) origin) == map.hostOf((int) target) ? NONE : relayOf[(int) target];
    }
}
