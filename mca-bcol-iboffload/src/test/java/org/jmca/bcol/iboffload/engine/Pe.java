package org.jmca.bcol.iboffload.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.component.Log;
import org.jmca.component.config.Diagnostics;
import org.jmca.component.config.Parameters;
import org.jmca.component.config.Sources;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Progress;

/** One engine, with the services that core would give it. */
final class Pe implements Channel, Log {
    final int number;
    final Engine engine;
    final List<String> warnings = new ArrayList<>();
    final List<String> lines = new ArrayList<>();
    int verbose;

    private final Cluster cluster;

    Pe(Cluster cluster, int number, Settings settings) {
        this.cluster = cluster;
        this.number = number;
        Endpoint endpoint = stub(Endpoint.class, Map.of("maxPayload", Cluster.MAX_PAYLOAD));
        Network network = stub(Network.class, Map.of("channel", this, "endpoint", endpoint));
        engine = new Engine(settings, number, network, stub(Progress.class, Map.of()), this);
    }

    /** Reads settings of the form {@code "credits=1 eager_limit=64"}. */
    static Settings settings(String text) {
        Map<String, String> properties = new HashMap<>();
        for (String setting : text.split(" ", -1)) {
            if (!setting.isEmpty()) {
                String[] sides = setting.split("=", -1);
                properties.put("mca.bcol_iboffload_" + sides[0], sides[1]);
            }
        }
        Diagnostics diagnostics = new Diagnostics();
        Parameters parameters = new Parameters(
                new Sources(Map.of(), properties, diagnostics).read(null, Pe.class.getClassLoader()), diagnostics);
        Settings settings = new Settings(parameters.group("bcol_iboffload"));
        parameters.reportUnknownNames();
        assertThat(diagnostics.problems()).isEmpty();
        return settings;
    }

    private static <T> T stub(Class<T> type, Map<String, Object> answers) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            return answers.get(method.getName());
        }));
    }

    @Override
    public boolean trySend(
            int pe, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        if (cluster.refuses()) {
            return false;
        }
        post(pe, kind, a, b, c, d, payload, offset, length);
        return true;
    }

    @Override
    public boolean tryLend(
            int pe,
            int kind,
            long a,
            long b,
            long c,
            long d,
            MemorySegment payload,
            long offset,
            int length,
            Completion returned) {
        if (cluster.refuses()) {
            return false;
        }
        if (payload.isNative()) {
            cluster.accept(new Message(number, pe, kind, a, b, c, d, payload.asSlice(offset, length), returned));
        } else {
            post(pe, kind, a, b, c, d, payload, offset, length);
            returned.complete(0);
        }
        return true;
    }

    @Override
    public void send(int pe, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        throw new AssertionError("the engine must never wait");
    }

    @Override
    public void post(int pe, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        cluster.accept(
                new Message(number, pe, kind, a, b, c, d, Cluster.copyOf(payload.asSlice(offset, length)), null));
    }

    @Override
    public boolean enabled(int verbosity) {
        return verbosity <= verbose;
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
