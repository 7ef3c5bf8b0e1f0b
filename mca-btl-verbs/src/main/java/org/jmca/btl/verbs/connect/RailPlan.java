package org.jmca.btl.verbs.connect;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jmca.btl.verbs.datapath.Connection;
import org.jmca.btl.verbs.device.Adapter;
import org.jmca.btl.verbs.device.DatagramPort;
import org.jmca.btl.verbs.device.DeviceInventory;
import org.jmca.btl.verbs.device.Port;
import org.jmca.btl.verbs.ffi.Constants;
import org.jmca.component.Context;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.PortPairs;
import org.jmca.spi.sbgp.RdmaPort;

/** What the subgroupers' choice of port pairs means for this PE: which ports work, and where atomics are safe. */
public final class RailPlan {
    private final DeviceInventory inventory;
    private final int myPe;
    private final JobMap map;
    private final PortPairs pairs;
    private final Set<DatagramPort> ports = new LinkedHashSet<>();
    /** The adapters at which PEs' first rails end, this PE's own too. */
    private final Set<Adapter> firstAdapters = new HashSet<>();

    /** Has each port that is part of a pair listen for peers. */
    public RailPlan(Context context, DeviceInventory inventory) {
        this.inventory = inventory;
        this.myPe = context.get(Job.class).myPe();
        this.map = context.get(JobMap.class);
        this.pairs = context.get(PortPairs.class);
        for (int pe = 0; pe < map.nPes(); pe++) {
            List<PortPair> joined = to(pe);
            for (PortPair pair : joined) {
                port(pair).listen(pair.partitionKey());
                ports.add(port(pair));
            }
            if (!joined.isEmpty()) {
                firstAdapters.add(port(joined.getFirst()).adapter);
            }
        }
    }

    public List<PortPair> to(int pe) {
        if (map.trait(pe, DeviceInventory.TRAIT) == null) {
            return List.of();
        }
        return pairs.to(pe).stream()
                .filter(pair -> pair.method().equals(Port.METHOD.name()))
                .limit(Connection.MAX_RAILS)
                .toList();
    }

    public DatagramPort port(PortPair pair) {
        return inventory.port(pair.local());
    }

    /** The rate of the slower of a connection's ports. */
    int speed(Connection connection) {
        return Math.min(
                RdmaPort.of(map, myPe).get(connection.pair.local()).speed(),
                RdmaPort.of(map, connection.pe).get(connection.pair.remote()).speed());
    }

    public List<DatagramPort> ports() {
        return List.copyOf(ports);
    }

    public List<Adapter> adapters() {
        return ports.stream().map(port -> port.adapter).distinct().toList();
    }

    /**
     * Whether peers' atomics through this adapter are atomic against those of every first rail to this PE. Most devices
     * are atomic only against themselves.
     */
    boolean allowsAtomics(Adapter adapter) {
        return adapter.device.limits.hasAtomics()
                && firstAdapters.stream()
                        .allMatch(other -> other.equals(adapter) || (global(other) && global(adapter)));
    }

    /**
     * Whether a rail should have atomics. Only its target knows where all the other rails end: it says so in its
     * hello, and its rail to itself says so from the start.
     */
    public boolean expectsAtomics(Connection connection) {
        Adapter adapter = connection.local.adapter;
        if (connection.pe == myPe) {
            return allowsAtomics(adapter);
        }
        return connection.rail == 0
                && adapter.device.limits.hasAtomics()
                && map.trait(connection.pe, Network.DEVICE_ATOMICS) != null;
    }

    private static boolean global(Adapter adapter) {
        return adapter.device.limits.atomics() == Constants.IBV_ATOMIC_GLOB;
    }
}
