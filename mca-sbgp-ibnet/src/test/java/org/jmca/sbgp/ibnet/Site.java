package org.jmca.sbgp.ibnet;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jmca.component.Declined;
import org.jmca.component.Log;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;
import org.jmca.spi.sbgp.RdmaPort;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;

/** A described job. Each PE's component goes through register, open and init, as in a stack. */
final class Site {
    static final List<RdmaPort.Method> UD = List.of(new RdmaPort.Method("ud", 10));

    /** What the PEs that are added from now on find. */
    Map<String, String> environment = Map.of();

    Path root = Path.of("/nonexistent");

    private final String common;
    final FakeJob job = new FakeJob();
    private final List<IbnetComponent> components = new ArrayList<>();

    /** Settings are written {@code "mtu=1k routed=true"}. */
    Site(String common) {
        this.common = common;
        job.servesDetails = false;
    }

    static RdmaPort ib(String name, String subnet) {
        return port(name, RdmaPort.Link.INFINIBAND, true, subnet, List.of(0xffff), UD);
    }

    static RdmaPort roce(String name, String subnet) {
        return port(name, RdmaPort.Link.ROCE_V2, true, subnet, List.of(0xffff), UD);
    }

    static RdmaPort port(
            String name,
            RdmaPort.Link link,
            boolean active,
            String subnet,
            List<Integer> keys,
            List<RdmaPort.Method> methods) {
        String[] parts = name.split(":", -1);
        return new RdmaPort(parts[0], Integer.parseInt(parts[1]), link, active, 2048, subnet, keys, methods);
    }

    /** Adds a PE on a host of its own. */
    Site add(RdmaPort... ports) {
        return add("h" + job.nPes(), "", ports);
    }

    Site add(String host, String settings, RdmaPort... ports) {
        FakePe pe = job.add(host).setAll("sbgp_ibnet", common + " " + settings);
        pe.verbosity = Log.TRACE;
        pe.environment.putAll(environment);
        components.add(new IbnetComponent(root));
        try {
            pe.open(components.getLast());
        } catch (Declined e) {
            throw new AssertionError("whether there are ports is not known before init", e);
        }
        RdmaPort.publish(pe, List.of(ports));
        return this;
    }

    Subgrouper at(int pe) throws Declined {
        return job.pe(pe).init(components.get(pe));
    }

    /** Each text once, as a job prints them. */
    List<String> warnings() {
        return job.warnings().stream().distinct().toList();
    }

    List<String> lines() {
        return job.pes().stream().flatMap(pe -> pe.logged.stream()).toList();
    }

    /** The world's levels, formed as core does. */
    List<List<Subgroup>> levels() throws Declined {
        Subgrouper grouper = at(0);
        List<List<Subgroup>> levels = new ArrayList<>();
        List<Integer> left =
                new ArrayList<>(IntStream.range(0, job.nPes()).boxed().toList());
        while (left.size() > 1) {
            List<Subgroup> level = grouper.group(left);
            if (level.isEmpty()) {
                break;
            }
            levels.add(level);
            level.forEach(group ->
                    left.removeAll(Set.copyOf(group.pes().subList(1, group.pes().size()))));
        }
        return levels;
    }

    /** The members of {@link #levels}, as text. */
    String shape() throws Declined {
        return levels().stream()
                .map(level -> level.stream().map(Subgroup::pes).toList())
                .toList()
                .toString();
    }

    /** The pairs from one PE to another, as {@code local>remote}. */
    List<String> pairs(int from, int to) throws Declined {
        return at(from).portPairs(to).stream()
                .map(pair -> pair.local() + ">" + pair.remote())
                .toList();
    }
}
