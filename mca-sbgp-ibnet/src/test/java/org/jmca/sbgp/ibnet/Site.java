package org.jmca.sbgp.ibnet;

import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jmca.component.Declined;
import org.jmca.component.InitContext;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.component.config.Diagnostics;
import org.jmca.component.config.Parameters;
import org.jmca.component.config.Sources;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.RdmaPort;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;

/** A described job. Each PE's component goes through register, open and init, as in a stack. */
final class Site implements JobMap, Log {
    static final List<RdmaPort.Method> UD = List.of(new RdmaPort.Method("ud", 10));

    final Set<String> warnings = new LinkedHashSet<>();
    final List<String> lines = new ArrayList<>();

    /** What the PEs that are added from now on find. */
    Map<String, String> environment = Map.of();

    Path root = Path.of("/nonexistent");

    private final String common;
    private final List<Pe> pes = new ArrayList<>();
    private final Map<String, Integer> hosts = new HashMap<>();

    private record Pe(String host, Map<String, String> traits, IbnetComponent component) {}

    /** Settings are written {@code "mtu=1k routed=true"}. */
    Site(String common) {
        this.common = common;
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
        return add("h" + pes.size(), "", ports);
    }

    Site add(String host, String settings, RdmaPort... ports) {
        Pe pe = new Pe(host, new HashMap<>(), new IbnetComponent(root));
        register(pe.component, (common + " " + settings).strip());
        Card card = stub(Card.class, args -> pe.traits.put((String) args[0], (String) args[1]));
        pe.component.open(context(Map.of(Card.class, card)));
        RdmaPort.publish(card, List.of(ports));
        hosts.putIfAbsent(host, hosts.size());
        pes.add(pe);
        return this;
    }

    Subgrouper at(int pe) throws Declined {
        return pes.get(pe).component.init(context(Map.of(JobMap.class, this, Job.class, stub(Job.class, args -> pe))));
    }

    /** The world's levels, formed as core does. */
    List<List<Subgroup>> levels() throws Declined {
        Subgrouper grouper = at(0);
        List<List<Subgroup>> levels = new ArrayList<>();
        List<Integer> left = new ArrayList<>(IntStream.range(0, nPes()).boxed().toList());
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

    private static void register(IbnetComponent component, String settings) {
        Map<String, String> properties = new HashMap<>();
        for (String setting : settings.isEmpty() ? new String[0] : settings.split(" ", -1)) {
            String[] sides = setting.split("=", -1);
            properties.put("mca.sbgp_ibnet_" + sides[0], sides[1]);
        }
        Diagnostics diagnostics = new Diagnostics();
        Parameters parameters = new Parameters(
                new Sources(Map.of(), properties, diagnostics).read(null, Site.class.getClassLoader()), diagnostics);
        component.register(parameters.group("sbgp_ibnet"));
        parameters.reportUnknownNames();
        if (!diagnostics.problems().isEmpty()) {
            throw new SetupException(String.join("\n", diagnostics.problems()));
        }
    }

    private InitContext<Subgrouper> context(Map<Class<?>, Object> services) {
        return new InitContext<>() {
            @Override
            public <T> T get(Class<T> type) {
                return type.cast(services.get(type));
            }

            @Override
            public Map<String, String> environment() {
                return environment;
            }

            @Override
            public Log log() {
                return Site.this;
            }

            @Override
            public Subgrouper wrap(String component) {
                throw new UnsupportedOperationException();
            }

            @Override
            public List<Subgrouper> wrapLower() {
                throw new UnsupportedOperationException();
            }
        };
    }

    private static <T> T stub(Class<T> type, Function<Object[], Object> answer) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> answer.apply(args)));
    }

    @Override
    public int nPes() {
        return pes.size();
    }

    @Override
    public int hostOf(int pe) {
        return hosts.get(hostName(pe));
    }

    @Override
    public String hostName(int pe) {
        return pes.get(pe).host;
    }

    @Override
    public String trait(int pe, String key) {
        return pes.get(pe).traits.get(key);
    }

    @Override
    public String detail(int pe, String key) {
        throw new AssertionError("grouping must not ask the launcher");
    }

    @Override
    public boolean enabled(int verbosity) {
        return true;
    }

    @Override
    public void log(int verbosity, String message) {
        lines.add(message);
    }

    @Override
    public void warn(String message) {
        warnings.add(message);
    }
}
